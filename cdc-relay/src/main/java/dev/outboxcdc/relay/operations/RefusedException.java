package dev.outboxcdc.relay.operations;

/** A request that is malformed or cannot be honoured in full. Nothing was changed, and the message says what would do. */
public final class RefusedException extends RuntimeException {

    private static final long serialVersionUID = 1;

    RefusedException(String message) {
        super(message);
    }
}
