package io.belfry.delivery.signing;

import io.belfry.broker.shard.RemoteStep;
import io.belfry.broker.shard.ShardState;
import io.belfry.broker.state.ShardContext;
import io.belfry.storage.Kind;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import io.belfry.storage.StoreKeys;
import java.util.ArrayList;
import java.util.List;

/**
 * An operation on the signing keys that shard 0 stores. Each returns all signing keys after the change, oldest first.
 */
sealed interface SigningKeyStep extends RemoteStep<List<SigningKeyStep.Stored>> {
    record Stored(long number, long sinceMillis, String name, byte[] key) {}

    void change(ShardContext context);

    @Override
    default List<Stored> run(ShardState state) {
        ShardContext context = state.context();
        change(context);
        List<Stored> all = new ArrayList<>();
        context.transaction().forEach(Kind.SIGNING_KEY.prefix(), row -> {
            RecordReader in = new RecordReader(context.sealer().open(row.value()));
            all.add(new Stored(StoreKeys.numberAt(row.key(), 1), in.number(), in.text(), in.bytes()));
        });
        return all;
    }

    record Read() implements SigningKeyStep {
        @Override
        public void change(ShardContext context) {}
    }

    record Add(String name, byte[] key) implements SigningKeyStep {
        @Override
        public void change(ShardContext context) {
            RecordWriter record =
                    new RecordWriter().number(context.wallTime()).text(name).bytes(key);
            context.transaction().put(Kind.SIGNING_KEY.key(context.nextNumber()), record.sealedBy(context.sealer()));
        }
    }

    record Remove(long number) implements SigningKeyStep {
        @Override
        public void change(ShardContext context) {
            context.transaction().delete(Kind.SIGNING_KEY.key(number));
        }
    }
}
