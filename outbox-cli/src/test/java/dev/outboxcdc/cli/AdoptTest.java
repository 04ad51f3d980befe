package dev.outboxcdc.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outboxcdc.testkit.TestDatabase;
import dev.outboxcdc.testkit.TestTopics;
import java.util.List;
import org.junit.jupiter.api.Test;

class AdoptTest extends Pipeline {

    private static final String ROUTER_TABLE =
            "CREATE TABLE outboxevent (id uuid PRIMARY KEY DEFAULT gen_random_uuid(),"
                    + " aggregatetype text, aggregateid text, type text, payload jsonb)";
    private static final String INSERT =
            "INSERT INTO outboxevent (aggregatetype, aggregateid, type, payload) VALUES (?, ?, 'created', '{}')";

    AdoptTest(TestDatabase database, TestTopics topics) {
        super(database, topics);
    }

    @Test
    void insertsAreForwardedFromAdoptionUntilRemoval() {
        database.execute(ROUTER_TABLE);
        String sql = shell.run("adopt", "--table", "outboxevent", "--source", "/orders", "--print")
                .text();
        database.execute(INSERT, "order", "after printing");
        database.execute(sql);
        database.execute(INSERT, "order", "adopted");
        shell.run("adopt", "--table", "outboxevent", "--remove").text();
        database.execute(INSERT, "order", "after removal");

        assertThat(forwarded("aggregate_id")).containsExactly("adopted");
    }

    @Test
    void anotherLayoutIsMappedByOptions() {
        database.execute("CREATE TABLE messages (n int, kind text, key text, body text, region text, done boolean);"
                + " INSERT INTO messages VALUES (1, 'order', 'a', 'one', 'eu', false), (2, 'order', 'a', 'two', 'us', false),"
                + " (3, 'gift card', 'a', 'three', 'eu', true)");

        Shell.Result result = shell.run(
                "adopt",
                "--table=messages",
                "--source=/orders",
                "--column",
                "aggregate_type=kind",
                "--column=payload=body",
                "--extension=region=region",
                "--topic-template=old.<aggregate_type>",
                "--content-type=text/plain",
                "--unsent-where=NOT done",
                "--order-by=n DESC",
                "--ignore-sent-refusals",
                "--json");

        assertThat(result.json().get("forwarded").asInt()).isEqualTo(2);
        assertThat(forwarded("concat_ws(' ', topic, content_type, extensions ->> 'region')"))
                .containsExactly("old.order text/plain us", "old.order text/plain eu");
    }

    @Test
    void aValueThatWouldBeRefusedIsAProblem() {
        database.execute(ROUTER_TABLE);
        database.execute(INSERT, "gift card", "1");
        Shell.Result printed = shell.run("adopt", "--table", "outboxevent", "--source", "/orders", "--print");

        assertThat(printed.status()).isOne();
        assertThat(printed.err()).contains("gift card");
        assertThat(shell.run("adopt", "--table", "outboxevent", "--source", "/orders")
                        .problem())
                .contains("gift card");
        assertThat(shell.run("adopt", "--table", "missing", "--source", "/orders")
                        .problem())
                .contains("missing");
    }

    private List<String> forwarded(String column) {
        return database.list(String.class, "SELECT " + column + " FROM outbox.events ORDER BY position");
    }
}
