package io.belfry.model;

/** A reason not to start that the operator can mend. It is shown as one line, with no stack trace. */
public final class SetupException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public SetupException(String message) {
        super(message);
    }

    public SetupException(String message, Throwable cause) {
        super(message, cause);
    }
}
