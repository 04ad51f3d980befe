package dev.outboxcdc.relay.operations;

/** Hears how far long work has come, many times a second, on the caller's thread. An exception from it ends the work. */
@FunctionalInterface
public interface Progress {

    /** Hears nothing. */
    Progress NONE = (step, done, total) -> {};

    /**
     * Takes a report.
     *
     * @param step a few words, such as "Sending"
     * @param total zero if it is not known
     */
    void report(String step, long done, long total);
}
