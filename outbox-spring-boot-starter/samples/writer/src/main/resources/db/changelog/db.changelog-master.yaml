databaseChangeLog:
  - changeSet:
      id: outbox-1
      author: outbox-cdc
      changes:
        - sqlFile: {path: dev/outboxcdc/schema/V1__events.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: outbox-2
      author: outbox-cdc
      changes:
        - sqlFile: {path: dev/outboxcdc/schema/V2__relay.sql, splitStatements: false, stripComments: false}
