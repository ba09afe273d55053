package io.belfry.broker.redrive;

import io.belfry.broker.shard.RemoteStep;
import io.belfry.broker.shard.ShardState;
import io.belfry.broker.topic.KeptDelivery;
import io.belfry.common.model.Arn;
import java.util.List;

/** Takes a message that has been delivered out of where a redrive found it. */
interface Removal {
    void applyTo(ShardState state);

    record FromKept(Arn owner, KeptDelivery kept) implements Removal {
        @Override
        public void applyTo(ShardState state) {
            state.topics().kept().remove(owner, kept);
        }
    }

    record FromQueue(Arn queue, byte[] key) implements Removal {
        @Override
        public void applyTo(ShardState state) {
            state.queues().require(queue).remove(key);
        }
    }

    /** An archive keeps what it replays. */
    record None() implements Removal {
        @Override
        public void applyTo(ShardState state) {}
    }

    record All(List<Removal> removals) implements RemoteStep<Boolean> {
        @Override
        public Boolean run(ShardState state) {
            removals.forEach(each -> each.applyTo(state));
            return true;
        }
    }
}
