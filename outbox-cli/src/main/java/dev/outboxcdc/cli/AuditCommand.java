package dev.outboxcdc.cli;

import dev.outboxcdc.cli.output.Page;
import dev.outboxcdc.relay.operations.AuditEntry;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "audit",
        header = "List the interventions, newest first: who, when, why and how many events.",
        footer = """

                Examples:
                  outbox audit --limit 10
                  outbox audit --json | jq '.[] | select(.action == "replay")'""")
final class AuditCommand extends Subcommand implements Runnable {

    private static final String HEADINGS = "AT, ACTION, EVENTS, ACTOR, SUBJECT, REASON";

    @Mixin
    private final Limit limit = new Limit();

    @Override
    public void run() {
        int rows = limit.rows();
        List<AuditEntry> entries = ask(operations -> operations.audit(rows));
        output().list(entries, "The audit trail is empty.", HEADINGS, AuditCommand::row);
        noteIfFull(entries, rows, "Raise --limit for older entries.");
    }

    /** Adds the interventions to the story of an event or an aggregate. */
    static void describe(List<AuditEntry> interventions, Page page) {
        if (!interventions.isEmpty()) {
            page.heading("Interventions").table(HEADINGS, interventions, AuditCommand::row);
        }
    }

    private static List<?> row(AuditEntry entry) {
        return Page.row(
                entry.at(),
                entry.action(),
                entry.events() == null ? "unfinished" : entry.events(),
                entry.actor(),
                entry.subject(),
                entry.reason() + (entry.failure() == null ? "" : " (FAILED: " + entry.failure() + ")"));
    }
}
