<?xml version="1.0" encoding="UTF-8"?>
<!-- Has Maven list the jars of some coordinates: alone in named.txt, and with all that they need in all.txt. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>leakloop</groupId>
  <artifactId>reload</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <dependencies>
<!-- dependencies -->
  </dependencies>
  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.6.1</version>
        <configuration><includeScope>runtime</includeScope><includeTypes>jar</includeTypes></configuration>
        <executions>
          <execution>
            <id>named</id>
            <phase>validate</phase>
            <goals><goal>build-classpath</goal></goals>
            <configuration><outputFile>named.txt</outputFile><excludeTransitive>true</excludeTransitive></configuration>
          </execution>
          <execution>
            <id>all</id>
            <phase>validate</phase>
            <goals><goal>build-classpath</goal></goals>
            <configuration><outputFile>all.txt</outputFile></configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
