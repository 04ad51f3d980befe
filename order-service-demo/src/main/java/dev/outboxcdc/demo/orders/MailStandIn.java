package dev.outboxcdc.demo.orders;

import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.HttpStatus;
import java.sql.SQLException;
import javax.sql.DataSource;

/** Plays a mail provider, so that the demo needs no account anywhere. It accepts one mail per key, and sends none. */
record MailStandIn(DataSource database) implements Handler {
    @Override
    public void handle(Context request) throws SQLException {
        String key = IdempotencyKey.of(request);
        boolean isNew = Sql.transaction(
                database,
                connection -> Sql.update(connection, "INSERT INTO sent_mail VALUES (?) ON CONFLICT DO NOTHING", key));
        request.status(isNew ? HttpStatus.CREATED : HttpStatus.OK);
    }
}
