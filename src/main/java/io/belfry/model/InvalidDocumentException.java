package io.belfry.model;

/** Why a user's policy or other document is refused. Each API wraps the reason in its own error. */
public final class InvalidDocumentException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final String reason;

    public InvalidDocumentException(String reason) {
        super(reason, null, false, false);
        this.reason = reason;
    }

    @Override
    public String getMessage() {
        return reason;
    }
}
