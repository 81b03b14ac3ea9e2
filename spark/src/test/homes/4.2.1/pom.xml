<?xml version="1.0" encoding="UTF-8"?>
<!-- Collects stock Spark's jars. It stays outside the build, so that none of Piececast's versions replaces Spark's. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>io.piececast</groupId>
  <artifactId>piececast-spark-home</artifactId>
  <version>4.2.1</version>
  <packaging>pom</packaging>

  <dependencies>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_2.13</artifactId>
      <version>4.2.1</version>
    </dependency>
  </dependencies>
</project>
