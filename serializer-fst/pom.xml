<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.piececast</groupId>
    <artifactId>piececast-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>piececast-serializer-fst</artifactId>
  <description>The fst serializer.</description>

  <properties>
    <module.name>io.piececast.serializer.fst</module.name>
    <test.jvm.flags>
      --add-opens=java.base/java.lang=ALL-UNNAMED
      --add-opens=java.base/java.math=ALL-UNNAMED
      --add-opens=java.base/java.net=ALL-UNNAMED
      --add-opens=java.base/java.text=ALL-UNNAMED
      --add-opens=java.base/java.util=ALL-UNNAMED
      --add-opens=java.base/java.util.concurrent=ALL-UNNAMED
      --add-opens=java.sql/java.sql=ALL-UNNAMED
    </test.jvm.flags>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.piececast</groupId>
      <artifactId>piececast-api</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>de.ruedigermoeller</groupId>
      <artifactId>fst</artifactId>
      <version>3.0.4-jdk17</version>
      <!-- A build plugin that brings 80 jars, and what only FST's off-heap structures use. -->
      <exclusions>
        <exclusion>
          <groupId>org.apache.felix</groupId>
          <artifactId>maven-bundle-plugin</artifactId>
        </exclusion>
        <exclusion>
          <groupId>org.javassist</groupId>
          <artifactId>javassist</artifactId>
        </exclusion>
        <exclusion>
          <groupId>it.unimi.dsi</groupId>
          <artifactId>fastutil</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.piececast</groupId>
      <artifactId>piececast-testkit</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <!-- The java serializer, to which values fall back. -->
    <dependency>
      <groupId>io.piececast</groupId>
      <artifactId>piececast-core</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
