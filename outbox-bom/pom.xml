<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- It has no parent, whose versions of other libraries it would force on those who import it. -->
  <groupId>dev.outboxcdc</groupId>
  <artifactId>outbox-bom</artifactId>
  <version>0.1.0</version>
  <packaging>pom</packaging>
  <description>The versions of the Outbox CDC libraries.</description>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.outboxcdc</groupId>
        <artifactId>outbox-schema</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.outboxcdc</groupId>
        <artifactId>cdc-relay</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.outboxcdc</groupId>
        <artifactId>outbox-inbox</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.outboxcdc</groupId>
        <artifactId>outbox-spring-boot-starter</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.outboxcdc</groupId>
        <artifactId>outbox-testkit</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>
</project>
