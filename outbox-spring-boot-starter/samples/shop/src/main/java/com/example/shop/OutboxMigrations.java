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
    public void handle(Event event, Context context) {
        if (event == Event.BEFORE_MIGRATE) {
            migrate(context, "outbox", "classpath:dev/outboxcdc/schema");
            migrate(context, "inbox", "classpath:dev/outboxcdc/inbox");
        }
    }

    private static void migrate(Context context, String schema, String location) {
        Flyway.configure()
                .dataSource(context.getConfiguration().getDataSource())
                .schemas(schema)
                .locations(location)
                .skipDefaultCallbacks(true)
                .load()
                .migrate();
    }
}
