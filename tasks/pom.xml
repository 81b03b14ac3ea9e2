<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.piececast</groupId>
    <artifactId>piececast-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>piececast-tasks</artifactId>
  <description>Closures and accumulators, on worker JVMs of this machine.</description>

  <properties>
    <module.name>io.piececast.tasks</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.piececast</groupId>
      <artifactId>piececast-starter</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.piececast</groupId>
      <artifactId>piececast-testkit</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.google.guava</groupId>
      <artifactId>guava</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- ClusterContract, for the tests of other engines. -->
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>test-jar</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
