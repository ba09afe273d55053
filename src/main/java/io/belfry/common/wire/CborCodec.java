package io.belfry.common.wire;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.dataformat.cbor.CBORFactory;
import io.belfry.model.ApiException;
import io.belfry.model.Json;

/** Smithy's RPC v2 CBOR. Its documents have the shape of JSON's, so it shares that reader and writer. */
final class CborCodec implements Codec {
    static final Codec INSTANCE = new CborCodec();

    private static final JsonFactory FACTORY = CBORFactory.builder()
            .streamReadConstraints(Json.REQUESTS.streamReadConstraints())
            .build();

    private CborCodec() {}

    static Params read(byte[] body) {
        return new TreeParams(JsonReader.read(FACTORY, body), JsonLayout.INSTANCE);
    }

    @Override
    public String contentType() {
        return "application/cbor";
    }

    @Override
    public byte[] result(Service service, String action, Result result, String requestId) {
        return result == Result.NONE ? new byte[0] : JsonOutput.document(FACTORY, result);
    }

    @Override
    public byte[] error(Service service, ApiException error, String requestId) {
        return JsonOutput.document(FACTORY, JsonCodec.describe(error));
    }
}
