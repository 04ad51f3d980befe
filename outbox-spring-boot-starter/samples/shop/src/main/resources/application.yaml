spring:
  datasource:
    url: jdbc:postgresql://localhost:5432/shop
    username: shop
    password: shop
  kafka:
    bootstrap-servers: localhost:9092
  jpa:
    open-in-view: false

outbox:
  source: /shop

shop:
  order-topic: outbox.event.order

management:
  endpoints.web.exposure.include: health,metrics
  endpoint.health.show-details: always
