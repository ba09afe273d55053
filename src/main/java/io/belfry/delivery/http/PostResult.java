package io.belfry.delivery.http;

/** How one attempt to post ended. */
public sealed interface PostResult {
    record Status(int code) implements PostResult {}

    /** DNS, connecting, TLS, a reset or the timeout: worth another attempt. {@code said} may quote the endpoint. */
    record Unreachable(String reason, String said) implements PostResult {
        Unreachable(String reason) {
            this(reason, "");
        }
    }

    /** The address guard forbids every address of the endpoint: final. */
    record Refused(String reason) implements PostResult {}
}
