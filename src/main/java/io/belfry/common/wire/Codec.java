package io.belfry.common.wire;

import io.belfry.model.ApiException;

/** Writes the body of a response in one of AWS's protocols. Thread-safe. */
public interface Codec {
    String contentType();

    byte[] result(Service service, String action, Result result, String requestId);

    byte[] error(Service service, ApiException error, String requestId);
}
