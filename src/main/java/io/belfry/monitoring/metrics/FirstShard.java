package io.belfry.monitoring.metrics;

import io.belfry.broker.shard.Shards;
import io.belfry.broker.state.Scan;
import io.belfry.broker.state.ShardContext;
import io.belfry.broker.state.StateMachine;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Calls a state machine on shard 0, from a thread that may wait. Each call returns after its commit. */
public final class FirstShard<M extends StateMachine> {
    private final Shards shards;
    private final Function<ShardContext, M> machine;

    public FirstShard(Shards shards, Function<ShardContext, M> machine) {
        this.shards = shards;
        this.machine = machine;
    }

    public <T> T ask(Function<M, T> step) {
        return shards.askFirst(state -> step.apply(machine.apply(state.context())))
                .await();
    }

    /** A time of day that has been reached even if the wall clock is wrong, to judge expiry by. */
    public long reachedMillis() {
        return shards.askFirst(state -> state.context().checkedClock().earliest())
                .await();
    }

    public void tell(Consumer<M> step) {
        shards.tellFirst(state -> step.accept(machine.apply(state.context()))).await();
    }

    /**
     * Repeats a step to the end of its range, and passes each slice to the visitor on this thread, until that says false.
     *
     * @param step is given null at first, and then what the previous slice left
     */
    public <T> void walk(BiFunction<M, @Nullable Scan, Scan.Slice<T>> step, Predicate<List<T>> visitor) {
        Scan.Slice<T> slice = ask(records -> step.apply(records, null));
        while (visitor.test(slice.items()) && slice.rest() != null) {
            Scan rest = slice.rest();
            slice = ask(records -> step.apply(records, rest));
        }
    }

    public <T> void forEach(BiFunction<M, @Nullable Scan, Scan.Slice<T>> step, Consumer<T> visitor) {
        walk(step, items -> {
            items.forEach(visitor);
            return true;
        });
    }
}
