<!-- The linter of the Scala sources. Its rules are in ../scalastyle.xml. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>io.statstore</groupId>
  <artifactId>scalastyle</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>org.scalastyle</groupId><artifactId>scalastyle_2.12</artifactId><version>1.0.0</version>
    </dependency>
  </dependencies>
</project>
