package dev.outboxcdc.benchmarks.relay;

import dev.outboxcdc.testkit.TestTopics;
import java.io.IOException;

/** A program that publishes a backlog, in a process of its own. */
interface Contender {

    /** A started contender. */
    interface Run extends AutoCloseable {

        /** Throws if the process has failed. */
        ProcessHandle process();

        @Override
        void close() throws IOException;
    }

    String title();

    /** Does what is not to be timed, on a backlog that has been wound back. */
    void prepare(Backlog backlog);

    Run start(Backlog backlog, TestTopics topics) throws IOException;

    /** Throws unless the topics hold all events, each aggregate's in order. */
    void check(Backlog backlog, TestTopics topics);
}
