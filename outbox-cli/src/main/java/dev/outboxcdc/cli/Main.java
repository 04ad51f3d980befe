package dev.outboxcdc.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;

/** Connects the command to the process: its arguments, environment, streams and exit status. */
public final class Main {

    private Main() {}

    /** Runs one command and exits. */
    public static void main(String[] arguments) {
        Logs.sendToStandardError();
        System.exit(new OutboxCommand(System.getenv(), writer(FileDescriptor.out), writer(FileDescriptor.err))
                .execute(arguments));
    }

    private static PrintWriter writer(FileDescriptor stream) {
        return new PrintWriter(new FileOutputStream(stream), true, UTF_8);
    }
}
