# Three images from one build: choose with --target outbox, orders or warehouse.

FROM maven:3.9.11-eclipse-temurin-17 AS build
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/root/.m2 \
    mvn -B -q -Dquick -DskipTests -pl outbox-cli,order-service-demo,warehouse-consumer-demo -am package

FROM eclipse-temurin:17.0.17_10-jre-noble AS runtime
RUN useradd --uid 10001 app
USER 10001
WORKDIR /app

FROM runtime AS orders
COPY --from=build /src/order-service-demo/target/lib lib
COPY --from=build /src/order-service-demo/target/order-service-demo.jar order-service-demo.jar
ENTRYPOINT ["java", "-Xmx192m", "-jar", "order-service-demo.jar"]

FROM runtime AS warehouse
COPY --from=build /src/warehouse-consumer-demo/target/lib lib
COPY --from=build /src/warehouse-consumer-demo/target/warehouse-consumer-demo.jar warehouse-consumer-demo.jar
ENTRYPOINT ["java", "-Xmx192m", "-jar", "warehouse-consumer-demo.jar"]

FROM runtime AS outbox
COPY --from=build /src/outbox-cli/target/outbox outbox
ENTRYPOINT ["/app/outbox/bin/outbox"]
