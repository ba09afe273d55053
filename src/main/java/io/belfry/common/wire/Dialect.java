package io.belfry.common.wire;

import org.jspecify.annotations.Nullable;

/** AWS's wire protocols. A codec is loaded when its first request comes. */
public enum Dialect {
    QUERY,
    JSON_1_0,
    JSON_1_1,
    CBOR;

    /** The header that marks CBOR, in both directions, and its value. */
    public static final String CBOR_HEADER = "smithy-protocol";

    public static final String CBOR_NAME = "rpc-v2-cbor";

    public Params read(@Nullable String rawQuery, byte[] body) {
        return switch (this) {
            case QUERY -> QueryCodec.read(rawQuery, body);
            case JSON_1_0, JSON_1_1 -> JsonCodec.read(body);
            case CBOR -> CborCodec.read(body);
        };
    }

    public Codec codec() {
        return switch (this) {
            case QUERY -> QueryCodec.INSTANCE;
            case JSON_1_0 -> JsonCodec.INSTANCE;
            case JSON_1_1 -> JsonCodec.VERSION_1_1;
            case CBOR -> CborCodec.INSTANCE;
        };
    }
}
