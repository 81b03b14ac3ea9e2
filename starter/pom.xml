<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.piececast</groupId>
    <artifactId>piececast-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>piececast-starter</artifactId>
  <description>One dependency that brings the API, tables and the default plugins.</description>

  <properties>
    <module.name>io.piececast.starter</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.piececast</groupId>
      <artifactId>piececast-api</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.piececast</groupId>
      <artifactId>piececast-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.piececast</groupId>
      <artifactId>piececast-table</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.piececast</groupId>
      <artifactId>piececast-transport-netty</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.piececast</groupId>
      <artifactId>piececast-codec-lz4</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.piececast</groupId>
      <artifactId>piececast-codec-zstd</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.piececast</groupId>
      <artifactId>piececast-storage-offheap</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
