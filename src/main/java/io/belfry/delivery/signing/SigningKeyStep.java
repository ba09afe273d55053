package io.belfry.delivery.signing;

import io.belfry.broker.shard.RemoteStep;
import io.belfry.broker.shard.ShardState;
import java.util.List;

/**
 * An operation on the signing keys that shard 0 stores. Each returns all signing keys after the change, oldest first.
 */
sealed interface SigningKeyStep extends RemoteStep<List<SigningKeyRecords.Stored>> {
    void change(SigningKeyRecords records);

    @Override
    default List<SigningKeyRecords.Stored> run(ShardState state) {
        SigningKeyRecords records = new SigningKeyRecords(state.context());
        change(records);
        return records.all();
    }

    record Read() implements SigningKeyStep {
        @Override
        public void change(SigningKeyRecords records) {}
    }

    record Add(String name, byte[] key) implements SigningKeyStep {
        @Override
        public void change(SigningKeyRecords records) {
            records.add(name, key);
        }
    }

    record Remove(long number) implements SigningKeyStep {
        @Override
        public void change(SigningKeyRecords records) {
            records.remove(number);
        }
    }
}
