package io.belfry.broker.topic;

import io.belfry.broker.resend.ResendTicket;
import io.belfry.broker.state.Positioned;
import io.belfry.common.crypto.Sealer;
import io.belfry.model.DeliveryForm;
import io.belfry.storage.Field;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import io.belfry.storage.SealedText;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A message that waits for an attempt. Times are steady.
 *
 * @param time when the attempt is due
 * @param attempts how many have failed so far
 * @param since when it first waited
 * @param lastFailure empty before the first attempt
 * @param attemptsApart how many of the failed attempts followed the failure's own retry schedule, not the
 *     subscription's
 * @param ticket set if a redrive sent it; it then gets one attempt, and the redrive is told the outcome
 */
record Delivery(
        long time,
        long number,
        long bodyId,
        UUID messageId,
        DeliveryForm form,
        int attempts,
        long since,
        String lastFailure,
        int attemptsApart,
        @Nullable ResendTicket ticket)
        implements Positioned {

    static Delivery decode(long time, long number, RecordReader in, Sealer sealer) {
        return new Delivery(
                time,
                number,
                in.number(),
                in.uuid(),
                in.form(),
                in.integer(),
                in.number(),
                in.sealedText(Field.SEALED_REASON).open(sealer),
                in.hasMore() ? in.integer() : 0,
                ResendTicket.addedTo(in));
    }

    @Override
    public byte[] encode(Sealer sealer) {
        RecordWriter out = new RecordWriter()
                .number(bodyId)
                .uuid(messageId)
                .form(form)
                .number(attempts)
                .number(since)
                .sealedText(Field.SEALED_REASON, SealedText.of(lastFailure, sealer))
                .number(attemptsApart);
        return ResendTicket.add(out, ticket).toBytes();
    }

    /** The failed attempts so far that count against the same retry schedule as this failure. */
    int attemptsLike(Outcome.Retry failure) {
        return failure.schedule() == null ? attempts - attemptsApart : attemptsApart;
    }

    /** @param spent 1, or 0 if the failure costs no attempt */
    Delivery again(long dueAt, long newNumber, int spent, Outcome.Retry failure) {
        int apart = attemptsApart + (failure.schedule() == null ? 0 : spent);
        return new Delivery(
                dueAt, newNumber, bodyId, messageId, form, attempts + spent, since, failure.reason(), apart, null);
    }
}
