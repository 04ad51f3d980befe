package dev.outboxcdc.cli;

import picocli.CommandLine.Option;

/** The option that bounds a listing. */
final class Limit {

    static final int MAX = 10_000;

    @Option(
            names = "--limit",
            paramLabel = "N",
            order = 80,
            description = "List at most this many: 100 by default, 10,000 at most.")
    private long rows = 100;

    int rows() {
        if (rows < 1 || rows > MAX) {
            throw Failure.wrongUse("--limit must be from 1 to " + MAX + ", not " + rows + ".");
        }
        return (int) rows;
    }
}
