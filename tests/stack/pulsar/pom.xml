<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>quire-test</groupId><artifactId>pulsar</artifactId><version>0</version>
  <properties><pulsar.version>4.2.4</pulsar.version></properties>
  <!-- Pulsar's own parent pins the library versions that it was released with. -->
  <dependencyManagement><dependencies>
    <dependency><groupId>org.apache.pulsar</groupId><artifactId>pulsar</artifactId><version>${pulsar.version}</version><type>pom</type><scope>import</scope></dependency>
  </dependencies></dependencyManagement>
  <dependencies>
    <dependency><groupId>org.apache.pulsar</groupId><artifactId>pulsar-broker</artifactId><version>${pulsar.version}</version></dependency>
  </dependencies>
</project>
