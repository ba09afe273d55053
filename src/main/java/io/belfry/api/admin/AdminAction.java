package io.belfry.api.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.model.InvalidDocumentException;
import io.belfry.model.Json;
import io.vertx.core.Future;

/** The server's side of one admin operation. */
public interface AdminAction<Q, A> {
    Operation<Q, A> operation();

    /** May throw {@link io.belfry.model.ApiException} as well as fail with it. */
    Future<A> handle(Q request, AdminCall call);

    /** Parses the JSON request, handles it, and returns the answer as JSON. */
    default Future<byte[]> run(byte[] request, AdminCall call) {
        Q read;
        try {
            read = Json.bind(
                    request.length == 0 ? "{}".getBytes(UTF_8) : request,
                    operation().request());
        } catch (InvalidDocumentException e) {
            throw AdminCall.invalid(
                    "The request is not valid for " + operation().name() + ": " + e.getMessage());
        }
        return handle(read, call).map(Json::unbind);
    }
}
