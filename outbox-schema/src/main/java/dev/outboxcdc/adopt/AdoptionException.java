package dev.outboxcdc.adopt;

/** A table cannot be adopted as asked. Nothing has been changed, and the message says what to do. */
public final class AdoptionException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    AdoptionException(String message) {
        super(message);
    }
}
