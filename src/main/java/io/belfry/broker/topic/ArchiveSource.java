package io.belfry.broker.topic;

import static java.util.Objects.requireNonNull;

import io.belfry.broker.resend.ResendSource;
import io.belfry.broker.state.ShardContext;
import io.belfry.common.model.ErrorCode;
import io.belfry.storage.Body;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import java.util.List;
import java.util.stream.Stream;

/** A topic's archive between two times, in the order of publishing. */
public final class ArchiveSource implements ResendSource<StoredMessage> {
    /** How often a source that has caught up is read again, until its end has passed. */
    private static final long FOLLOW_MILLIS = 100;

    private final ShardContext context;
    private final Topic topic;
    private final Range range;

    /**
     * @param horizon messages that the shard numbered from here on are left out
     * @param awaitsEnd whether to go on with new messages until {@code untilMillis} has passed
     */
    public record Range(long sinceMillis, long untilMillis, long horizon, boolean awaitsEnd) {}

    public ArchiveSource(ShardContext context, Topic topic, Range range) {
        this.context = context;
        this.topic = topic;
        this.range = range;
    }

    /** The cursor that reads from this time and number on. */
    static byte[] position(long time, long number) {
        return new RecordWriter(20).number(time).number(number).toBytes();
    }

    public static void requireArchive(Topic topic) {
        if (topic.archive() == null) {
            throw ErrorCode.INVALID_STATE.with("The topic has no archive to replay from. Set its "
                    + topic.info().settings().archiveAttribute() + "; only messages from then on can be replayed.");
        }
    }

    @Override
    public Page<StoredMessage> read(byte[] cursor, int limit) {
        requireArchive(topic);
        RecordReader from = new RecordReader(cursor.length == 0 ? position(range.sinceMillis, 0) : cursor);
        List<Archive.Item> items = requireNonNull(topic.archive()).read(from.number(), from.number(), limit).stream()
                .takeWhile(item -> item.time() <= range.untilMillis && item.number() < range.horizon)
                .toList();
        Stream<Entry<StoredMessage>> entries = items.stream().map(this::entryOf);
        boolean caughtUp = items.size() < limit;
        return caughtUp && range.awaitsEnd && range.untilMillis >= context.wallTime()
                ? Page.pausing(entries, context.now() + FOLLOW_MILLIS)
                : Page.of(entries, caughtUp);
    }

    private Entry<StoredMessage> entryOf(Archive.Item item) {
        Body body = context.bodies().get(item.bodyId());
        long sequenceNumber = topic.info().arn().isFifo() ? item.number() : 0;
        return new Entry<>(
                position(item.time(), item.number() + 1),
                new StoredMessage(item.bodyId(), body, sequenceNumber),
                body.weight());
    }
}
