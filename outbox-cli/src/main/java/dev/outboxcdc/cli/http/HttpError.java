package dev.outboxcdc.cli.http;

/** Ends a request with a status, and a message for whoever sent it. */
final class HttpError extends RuntimeException {

    private static final long serialVersionUID = 1;

    private final int status;

    HttpError(int status, String message) {
        super(message, null, false, false);
        this.status = status;
    }

    Response response() {
        return Response.text(status, String.valueOf(getMessage()));
    }
}
