package io.belfry.model;

/** An error response for the caller. It does not mean that the server has a bug, so it has no stack trace. */
public class ApiException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final ErrorCode code;
    private final String reason;

    protected ApiException(ErrorCode code, String reason) {
        super(reason, null, false, false);
        this.code = code;
        this.reason = reason;
    }

    public ErrorCode code() {
        return code;
    }

    @Override
    public String getMessage() {
        return reason;
    }
}
