package io.belfry.common.wire;

import io.belfry.model.ApiException;
import io.belfry.model.ErrorCode;

/** Bounds on the shape of a request. Its size in bytes is bounded before it gets here. */
final class WireLimits {
    /** Counts values, lists and structures together. A full batch with every attribute has under a thousand. */
    static final int MAX_PARAMETERS = 20_000;

    /** The most parts that a dotted name may have. The deepest name that SNS and SQS use has under ten. */
    static final int MAX_NAME_DEPTH = 16;

    /**
     * The longest name of a form parameter. Real names have about 100 bytes at most, and long numbered names are slow
     * to sort.
     */
    static final int MAX_NAME_BYTES = 512;

    /** How much of the caller's text an error message repeats. */
    static final int MAX_ECHO_CHARS = 200;

    private WireLimits() {}

    static ApiException tooManyParameters() {
        return ErrorCode.MALFORMED_INPUT.with("The request has more than " + MAX_PARAMETERS + " parameters.");
    }

    static String echo(String text) {
        return text.length() <= MAX_ECHO_CHARS ? text : text.substring(0, MAX_ECHO_CHARS) + "...";
    }
}
