<?xml version="1.0" encoding="UTF-8"?>
<!-- Only for fetching the later Shark that can find growth. The other parts keep to the stable one. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>leakloop</groupId>
  <artifactId>peers</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>com.squareup.leakcanary</groupId>
      <artifactId>shark</artifactId>
      <version>3.0-alpha-8</version>
    </dependency>
  </dependencies>
</project>
