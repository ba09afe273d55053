package io.belfry.broker.resend;

import java.util.Iterator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where a run's messages come from. Reading takes nothing away. */
public interface ResendSource<M> {
    /**
     * @param position the cursor from which to read on after this entry
     * @param message null if the run does not cover what is stored there
     * @param bytes how much had to be read for it
     * @param isOfOthers whether it shares the source, but belongs to someone else
     */
    record Entry<M>(byte[] position, @Nullable M message, int bytes, boolean isOfOthers) {
        public Entry(byte[] position, @Nullable M message, int bytes) {
            this(position, message, bytes, false);
        }

        public static <M> Entry<M> notCovered(byte[] position) {
            return new Entry<>(position, null, 0);
        }

        public static <M> Entry<M> ofOthers(byte[] position) {
            return new Entry<>(position, null, 0, true);
        }
    }

    /**
     * @param entries may read each body only when it is asked for
     * @param readOnAt when to read the next page, in steady time
     */
    record Page<M>(Iterator<Entry<M>> entries, boolean isLast, long readOnAt) {
        public static <M> Page<M> of(Stream<Entry<M>> entries, boolean isLast) {
            return new Page<>(entries.iterator(), isLast, 0);
        }

        /** A page after which there is nothing to read until the given time. */
        public static <M> Page<M> pausing(Stream<Entry<M>> entries, long readOnAt) {
            return new Page<>(entries.iterator(), false, readOnAt);
        }
    }

    /** @param cursor an entry's position, or empty at the start */
    Page<M> read(byte[] cursor, int limit);

    /** Is told of each message that has been delivered. */
    default void remove(byte[] position) {}
}
