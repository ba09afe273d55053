package io.belfry.common.wire;

import io.belfry.model.ApiException;
import io.belfry.model.Json;

/** AWS JSON 1.0 and 1.1. The action and the request id travel in headers, so bodies hold neither. */
public final class JsonCodec implements Codec {
    public static final JsonCodec INSTANCE = new JsonCodec("application/x-amz-json-1.0");
    static final JsonCodec VERSION_1_1 = new JsonCodec("application/x-amz-json-1.1");

    private final String contentType;

    private JsonCodec(String contentType) {
        this.contentType = contentType;
    }

    /** An empty body has no parameters, and a null value counts as absent. */
    public static Params read(byte[] body) {
        return new TreeParams(JsonReader.read(Json.REQUESTS, body), JsonLayout.INSTANCE);
    }

    public static byte[] write(Result members) {
        return JsonOutput.document(members);
    }

    @Override
    public String contentType() {
        return contentType;
    }

    @Override
    public byte[] result(Service service, String action, Result result, String requestId) {
        return JsonOutput.document(result);
    }

    @Override
    public byte[] error(Service service, ApiException error, String requestId) {
        return JsonOutput.document(describe(error));
    }

    static Result describe(ApiException error) {
        return out -> {
            out.text("__type", error.code().shape());
            out.text("message", error.getMessage());
        };
    }
}
