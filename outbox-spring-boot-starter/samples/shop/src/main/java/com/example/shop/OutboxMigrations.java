package com.example.shop;

import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.callback.BaseCallback;
import org.flywaydb.core.api.callback.Context;
import org.flywaydb.core.api.callback.Event;
import org.springframework.stereotype.Component;

/** Runs the library's migrations before the application's, each set with a history table in its own schema. */
@Component
class OutboxMigrations extends BaseCallback {

    @Override
    public boolean supports(Event event, Context context) {
        return event == Event.BEFORE_MIGRATE;
    }

    @Override
    public void handle(Event event, Context context) {
        migrate(context, "outbox", "classpath:dev/outboxcdc/schema");
        migrate(context, "inbox", "classpath:dev/outboxcdc/inbox/migrations");
    }

    private static void migrate(Context context, String schema, String location) {
        Flyway.configure()
                .dataSource(context.getConfiguration().getDataSource())
                .schemas(schema)
                .locations(location)
                .load()
                .migrate();
    }
}
