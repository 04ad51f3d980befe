package dev.outboxcdc.inbox;

/** Turns payloads into the classes that handlers ask for. A Jackson mapper's {@code readValue} is one. */
@FunctionalInterface
public interface PayloadReader {

    /** Returns an instance of {@code type}. An exception parks the event at once. Called from several threads. */
    Object read(byte[] payload, Class<?> type) throws Exception;
}
