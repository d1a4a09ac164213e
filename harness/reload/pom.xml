<?xml version="1.0" encoding="UTF-8"?>
<!-- Has Maven resolve some coordinates: what needs what is in tree.txt, and the files are in files.txt. -->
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
        <executions>
          <execution>
            <id>tree</id>
            <phase>validate</phase>
            <goals><goal>tree</goal></goals>
            <configuration><outputFile>tree.txt</outputFile><tokens>whitespace</tokens></configuration>
          </execution>
          <execution>
            <id>files</id>
            <phase>validate</phase>
            <goals><goal>build-classpath</goal></goals>
            <configuration>
              <outputFile>files.txt</outputFile>
              <includeScope>runtime</includeScope>
              <includeTypes>jar,pom,module</includeTypes>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
