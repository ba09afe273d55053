package io.belfry.broker.mobile;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.broker.state.ShardContext;
import io.belfry.model.Digests;
import io.belfry.model.Ids;
import io.belfry.storage.Kind;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import java.util.UUID;

/**
 * The number and salt from which the store keys of one application's or one SMS account's records are made.
 *
 * @param salt stored only encrypted, so that nobody can match a store key by hashing every phone number
 */
record RecordScope(long number, UUID salt) {
    static RecordScope create(ShardContext context) {
        return new RecordScope(context.nextNumber(), Ids.random(context.random()));
    }

    static RecordScope decode(RecordReader in) {
        return new RecordScope(in.number(), in.uuid());
    }

    RecordWriter encode() {
        return new RecordWriter().number(number).uuid(salt);
    }

    byte[] prefix(Kind kind) {
        return kind.key(number);
    }

    /** A salted hash, which stands in a store key for text that must not be readable there. */
    String digest(String secret) {
        return Digests.sha256Hex((salt + secret).getBytes(UTF_8));
    }
}
