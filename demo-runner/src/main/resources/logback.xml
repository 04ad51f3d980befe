<!-- Standard output belongs to the story, and to the results of Kafka's tools. -->
<configuration>
  <appender name="errors" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%level %logger{0}: %msg%n%nopex</pattern>
    </encoder>
  </appender>
  <root level="${log.level:-OFF}">
    <appender-ref ref="errors"/>
  </root>
</configuration>
