package io.belfry.delivery.signing;

import io.belfry.broker.state.ShardContext;
import io.belfry.broker.state.StateMachine;
import io.belfry.storage.Kind;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import io.belfry.storage.StoreKeys;
import java.util.ArrayList;
import java.util.List;

/** The stored signing keys, which are on shard 0. */
record SigningKeyRecords(ShardContext context) implements StateMachine {
    record Stored(long number, long sinceMillis, String name, byte[] key) {}

    /** Oldest first. */
    List<Stored> all() {
        List<Stored> all = new ArrayList<>();
        context.transaction().forEach(Kind.SIGNING_KEY.prefix(), row -> {
            RecordReader in = new RecordReader(context.sealer().open(row.value()));
            all.add(new Stored(StoreKeys.numberAt(row.key(), 1), in.number(), in.text(), in.bytes()));
        });
        return all;
    }

    void add(String name, byte[] key) {
        RecordWriter record =
                new RecordWriter().number(context.wallTime()).text(name).bytes(key);
        context.transaction().put(Kind.SIGNING_KEY.key(context.nextNumber()), record.sealedBy(context.sealer()));
    }

    void remove(long number) {
        context.transaction().delete(Kind.SIGNING_KEY.key(number));
    }
}
