package io.belfry.broker.topic;

import static java.util.Objects.requireNonNull;

import io.belfry.broker.resend.ResendSource;
import io.belfry.broker.state.CheckedClock;
import io.belfry.broker.state.ShardContext;
import io.belfry.model.ErrorCode;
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
        RecordReader from = new RecordReader(cursor.length == 0 ? position(0, 0) : cursor);
        List<Archive.Item> items =
                requireNonNull(topic.archive()).read(from.number(), from.number(), spans(), limit).stream()
                        .takeWhile(item -> item.number() < range.horizon)
                        .toList();
        Stream<Entry<StoredMessage>> entries = items.stream().map(this::entryOf);
        boolean caughtUp = items.size() < limit;
        return caughtUp
                        && range.awaitsEnd
                        && range.untilMillis >= context.checkedClock().earliest()
                ? Page.pausing(entries, context.now() + FOLLOW_MILLIS)
                : Page.of(entries, caughtUp);
    }

    /** A replay that goes live leaves no gaps, or it would skip the live messages that follow a clock being set back. */
    private List<CheckedClock.Span> spans() {
        List<CheckedClock.Span> spans = context.checkedClock().spansOf(range.sinceMillis, range.untilMillis);
        boolean goesLive = range.horizon == Long.MAX_VALUE && !range.awaitsEnd;
        return goesLive && !spans.isEmpty()
                ? List.of(new CheckedClock.Span(spans.get(0).from(), Long.MAX_VALUE))
                : spans;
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
