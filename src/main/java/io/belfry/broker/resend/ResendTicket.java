package io.belfry.broker.resend;

import io.belfry.storage.Field;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import org.jspecify.annotations.Nullable;

/**
 * Is stored with a message on its way to a queue or an endpoint, so that the outcome finds its way back to the run.
 *
 * @param run the run's number on its shard
 * @param position where the message is in the run's source
 * @param stopsAtFailure whether nothing more of the run may arrive once one of its messages has failed
 */
public record ResendTicket(long run, byte[] position, boolean stopsAtFailure) {
    /** Null if the structure that has just been read has no ticket. */
    public static @Nullable ResendTicket addedTo(RecordReader structure) {
        return structure.added(Field.RESEND_TICKET, in -> new ResendTicket(in.number(), in.bytes(), in.flag()));
    }

    public static RecordWriter add(RecordWriter structure, @Nullable ResendTicket ticket) {
        return structure.added(
                Field.RESEND_TICKET,
                ticket,
                (out, it) -> out.number(it.run).bytes(it.position).flag(it.stopsAtFailure));
    }
}
