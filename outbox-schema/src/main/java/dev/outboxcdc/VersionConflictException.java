package dev.outboxcdc;

import java.sql.SQLException;

/** An aggregate was not at the version given to {@link OutboxEvent#expectedVersion(long)}. Roll back and read anew. */
public final class VersionConflictException extends SQLException {

    private static final long serialVersionUID = 1L;
    private static final String INTEGRITY_CONSTRAINT_VIOLATION = "23000";

    private final long actualVersion;

    /** Reports that the event, which has an expected version, found its aggregate at another. */
    public VersionConflictException(OutboxEvent event, long actualVersion) {
        super(
                "The aggregate %s %s is at version %s, not at the expected version %s"
                        .formatted(event.aggregateType(), event.aggregateId(), actualVersion, event.expectedVersion()),
                INTEGRITY_CONSTRAINT_VIOLATION);
        this.actualVersion = actualVersion;
    }

    /** The version of the aggregate's latest event before this one, or 0 if it had none. */
    public long actualVersion() {
        return actualVersion;
    }
}
