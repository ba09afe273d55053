package io.belfry.broker.queue;

import io.belfry.broker.resend.ResendTicket;
import io.belfry.broker.state.RecentAnswers;
import io.belfry.common.crypto.Sealer;
import io.belfry.model.Arn;
import io.belfry.model.Content;
import io.belfry.storage.Field;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import io.belfry.storage.SealedText;
import org.jspecify.annotations.Nullable;

/**
 * A message on its way into a queue, from a topic or from another queue.
 *
 * @param ageMillis how much of its retention it has already used
 * @param ticket set if a move task or redrive sent it; such a sender gets an answer even if the queue takes the copy
 */
public record QueueCopy(
        long bodyId,
        Arn queue,
        CopyHeader header,
        long ageMillis,
        Origin origin,
        @Nullable ResendTicket ticket) {
    public QueueCopy(long bodyId, Arn queue, CopyHeader header, long ageMillis, Origin origin) {
        this(bodyId, queue, header, ageMillis, origin, null);
    }

    /** Who gets the copy back if the queue refuses it. */
    public sealed interface Origin {
        Arn arn();
    }

    /**
     * @param header the header that it had in that queue, which it gets back if it is refused; null if format 1 stored
     *     the copy
     */
    public record FromQueue(Arn arn, @Nullable CopyHeader header) implements Origin {}

    /**
     * @param failure why the subscriber did not take the message, when this is its dead letter
     * @param sentAt in the steady time of the topic's shard
     */
    public record FromTopic(Arn arn, int attempts, @Nullable String failure, long sentAt) implements Origin {
        /** The value of {@code attempts} for a copy that was held back or is redriven. */
        public static final int LATE = 0;
    }

    public static QueueCopy read(RecordReader in, Sealer sealer) {
        long bodyId = in.number();
        Arn queue = in.arn();
        CopyHeader header = CopyHeader.read(in);
        long age = in.number();
        Arn sender = in.arn();
        Origin origin = in.flag()
                ? new FromTopic(
                        sender,
                        in.integer(),
                        SealedText.openNullable(in.optionalSealedText(Field.SEALED_REASON), sealer),
                        in.number())
                : new FromQueue(sender, in.added(Field.ORIGINAL_HEADER, CopyHeader::read));
        return new QueueCopy(bodyId, queue, header, age, origin, ResendTicket.addedTo(in));
    }

    public RecordWriter writeTo(RecordWriter out, Sealer sealer) {
        header.writeTo(out.number(bodyId).arn(queue)).number(ageMillis).arn(origin.arn());
        if (origin instanceof FromTopic topic) {
            out.flag(true)
                    .number(topic.attempts)
                    .optionalSealedText(Field.SEALED_REASON, SealedText.ofNullable(topic.failure, sealer))
                    .number(topic.sentAt);
        } else if (origin instanceof FromQueue from) {
            out.flag(false).added(Field.ORIGINAL_HEADER, from.header, (field, original) -> original.writeTo(field));
        }
        return ResendTicket.add(out, ticket);
    }

    public QueueCopy withTicket(ResendTicket added) {
        return new QueueCopy(bodyId, queue, header, ageMillis, origin, added);
    }

    /** Restores the copy to what it was in its source queue, after the destination refused it. */
    QueueCopy returned() {
        CopyHeader original = origin instanceof FromQueue from ? from.header : null;
        return original == null ? this : new QueueCopy(bodyId, origin.arn(), original, ageMillis, origin);
    }

    public QueueCopy withBody(long id) {
        return new QueueCopy(id, queue, header, ageMillis, origin, ticket);
    }

    QueueCopy withBody(long id, byte @Nullable [] lock) {
        return new QueueCopy(id, queue, header.withLock(lock), ageMillis, origin, ticket);
    }

    /**
     * The id by which a FIFO queue deduplicates this copy, or null if the queue must take it. Dead letters and replays
     * repeat an id on purpose. Late copies use their message id: they arrive together though they were published far
     * apart, so different messages among them may share a deduplication id.
     */
    @Nullable
    String deduplicationKey(FromTopic topic, Content content, Sealer sealer) {
        if (header.deduplicationId() == null
                || topic.failure != null
                || header.form().replayed()) {
            return null;
        }
        return topic.attempts == FromTopic.LATE
                ? content.requirePublication().messageId().toString()
                : header.deduplicationId().open(sealer);
    }

    /** Null unless a topic sent it as it was published. */
    RecentAnswers.@Nullable Departure departure() {
        return origin instanceof FromTopic topic && topic.attempts != FromTopic.LATE
                ? new RecentAnswers.Departure(topic.arn.hashCode(), topic.sentAt)
                : null;
    }
}
