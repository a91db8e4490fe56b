<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.hotkeys</groupId>
    <artifactId>hotkeys-parent</artifactId>
    <version>${revision}</version>
  </parent>

  <artifactId>hotkeys-hudi-writer</artifactId>
  <description>Hudi's Java client, behind a class loader of its own</description>
</project>
