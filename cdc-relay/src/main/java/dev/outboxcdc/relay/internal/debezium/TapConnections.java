package dev.outboxcdc.relay.internal.debezium;

import io.debezium.jdbc.JdbcConfiguration;
import io.debezium.jdbc.JdbcConnection;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import org.postgresql.Driver;

/**
 * Opens Debezium's connections by the relay's URL. The URL that Debezium would make has one host, and a database name
 * that is not escaped. Public because Debezium makes it by reflection.
 */
public final class TapConnections implements JdbcConnection.ConnectionFactory {

    static final String URL = "outbox.url";

    @Override
    public Connection connect(JdbcConfiguration settings) throws SQLException {
        return Objects.requireNonNull(new Driver().connect(settings.getString(URL), settings.asProperties()));
    }
}
