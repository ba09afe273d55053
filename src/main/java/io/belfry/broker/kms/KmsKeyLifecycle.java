package io.belfry.broker.kms;

import io.belfry.broker.state.ShardContext;
import io.belfry.broker.state.Timers;
import io.belfry.model.StoredEnum;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A KMS key's state, and when it is next rotated or deleted.
 *
 * @param deletion null unless the key is pending deletion
 */
public record KmsKeyLifecycle(
        long createdMillis,
        State state,
        @Nullable Deadline deletion,
        @Nullable Rotation rotation) {

    public enum State implements StoredEnum {
        ENABLED(0),
        DISABLED(1),
        PENDING_DELETION(2),
        DELETED(3);

        private final int code;

        State(int code) {
            this.code = code;
        }

        @Override
        public int code() {
            return code;
        }
    }

    /** It falls due in steady time, so that setting the machine's clock cannot destroy a key. */
    public record Deadline(long steady, long shownMillis) {
        public static Deadline inDays(int days, ShardContext context) {
            long millis = Duration.ofDays(days).toMillis();
            return new Deadline(context.now() + millis, context.wallTime() + millis);
        }

        private static Deadline read(RecordReader in) {
            return new Deadline(in.number(), in.number());
        }

        private void writeTo(RecordWriter out) {
            out.number(steady).number(shownMillis);
        }
    }

    public record Rotation(int days, Deadline next) {
        public static Rotation every(int days, ShardContext context) {
            return new Rotation(days, Deadline.inDays(days, context));
        }
    }

    static KmsKeyLifecycle createdAt(long wallMillis) {
        return new KmsKeyLifecycle(wallMillis, State.ENABLED, null, null);
    }

    static KmsKeyLifecycle read(RecordReader in) {
        return new KmsKeyLifecycle(
                in.number(),
                in.choice(State.values()),
                in.flag() ? Deadline.read(in) : null,
                in.flag() ? new Rotation(in.integer(), Deadline.read(in)) : null);
    }

    RecordWriter writeTo(RecordWriter out) {
        out.number(createdMillis).choice(state).flag(deletion != null);
        if (deletion != null) {
            deletion.writeTo(out);
        }
        out.flag(rotation != null);
        if (rotation != null) {
            rotation.next.writeTo(out.number(rotation.days));
        }
        return out;
    }

    public KmsKeyLifecycle in(State changed) {
        return new KmsKeyLifecycle(createdMillis, changed, null, rotation);
    }

    public KmsKeyLifecycle endingAt(Deadline end) {
        return new KmsKeyLifecycle(createdMillis, State.PENDING_DELETION, end, rotation);
    }

    public KmsKeyLifecycle withRotation(@Nullable Rotation changed) {
        return new KmsKeyLifecycle(createdMillis, state, deletion, changed);
    }

    /** When it is next deleted or rotated. Only an enabled key rotates. */
    long dueAt() {
        if (deletion != null) {
            return deletion.steady;
        }
        return rotation == null || state != State.ENABLED ? Timers.NEVER : rotation.next.steady;
    }
}
