package io.belfry.broker.trace;

import io.belfry.common.crypto.Sealer;
import io.belfry.model.Content;
import io.belfry.model.Publication;
import io.belfry.model.StoredEnum;
import io.belfry.policy.filter.FilterPolicy;
import io.belfry.policy.filter.FilterScope;
import io.belfry.storage.Body;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One shard's record of recent messages, held in memory only. Routine events, rare events such as failures, and message
 * bodies each have their own ring buffer, so that a flood of one kind does not push out the others.
 */
public final class Traces {
    /** A larger message is remembered without its text. */
    public static final int MAX_REMEMBERED_BYTES = 64 << 10;

    private static final Stage[] STAGES = Stage.values();

    /** Events that concern every message are recorded under this id. */
    private static final UUID ANY_MESSAGE = new UUID(0, 0);

    private final boolean on;
    private final Sealer sealer;
    private final Ring routine;
    private final Ring rare;
    private final Ring messages;

    private enum Type implements StoredEnum {
        PUBLISHED(0),
        SCHEDULED(1),
        STEPPED(2),
        EMPTIED(3);

        private final int code;

        Type(int code) {
            this.code = code;
        }

        @Override
        public int code() {
            return code;
        }
    }

    /**
     * @param next the position from which to ask for later messages
     * @param missed whether some messages since the requested position were forgotten or exceeded the limit
     */
    public record Recent(List<Body> messages, long next, boolean missed) {}

    /** @param bytes 0 to remember nothing */
    public Traces(Sealer sealer, long bytes) {
        this.on = bytes > 0;
        this.sealer = sealer;
        this.routine = new Ring(bytes * 3 / 8);
        this.rare = new Ring(bytes / 8);
        this.messages = new Ring(bytes / 2);
    }

    public void published(long topicId, Body body, long number, long atMillis, long[] matched) {
        if (!on) {
            return;
        }
        Content content = body.content();
        Publication publication = content.requirePublication();
        RecordWriter out = start(publication.messageId(), Type.PUBLISHED).arn(publication.source());
        out.number(atMillis).number(number).number(matched.length);
        for (long generation : matched) {
            out.number(generation);
        }
        routine.append(out);
        Body remembered = content.totalSize() <= MAX_REMEMBERED_BYTES ? body : body.sealAlike(content.withoutText());
        if (remembered.weight() <= 2 * MAX_REMEMBERED_BYTES) {
            byte[] sealed = remembered.sealed();
            messages.append(new RecordWriter(sealed.length + 48)
                    .number(topicId)
                    .uuid(publication.messageId())
                    .bytes(sealed));
        }
    }

    public void scheduled(Publication publication, long dueAtMillis) {
        if (on) {
            rare.append(start(publication.messageId(), Type.SCHEDULED)
                    .arn(publication.source())
                    .number(dueAtMillis));
        }
    }

    public void emptied(UUID subscription, long atMillis) {
        if (on) {
            rare.append(start(ANY_MESSAGE, Type.EMPTIED).uuid(subscription).number(atMillis));
        }
    }

    public void stepped(Publication publication, UUID subscription, long atMillis, TraceStep step) {
        if (!on) {
            return;
        }
        RecordWriter out = start(publication.messageId(), Type.STEPPED)
                .optionalArn(step.isRoutine() ? null : publication.source())
                .uuid(subscription)
                .number(atMillis)
                .choice(step.stage())
                .number(step.attempt())
                .number(step.status())
                .number(step.tookMillis())
                .number(step.nextAttemptAtMillis())
                .text(step.detail());
        (step.isRoutine() ? routine : rare).append(out);
    }

    public List<MessageTrace> tracesOf(UUID messageId) {
        byte[] start = new RecordWriter().uuid(messageId).toBytes();
        byte[] any = new RecordWriter().uuid(ANY_MESSAGE).toBytes();
        return Stream.of(routine.find(start, 0), rare.find(start, 0), rare.find(any, 0))
                .flatMap(List::stream)
                .map(record -> read(new RecordReader(record)))
                .toList();
    }

    /** The remembered message, or null. Its text is empty if it was too large to remember. */
    public @Nullable Body message(long topicId, UUID messageId) {
        List<byte[]> found =
                messages.find(new RecordWriter().number(topicId).uuid(messageId).toBytes(), 0);
        return found.isEmpty() ? null : Body.stored(new RecordReader(found.get(0)).bytes(), sealer);
    }

    /** Whether enough of a remembered message is left for this filter. */
    public static boolean canJudge(FilterPolicy filter, Content remembered) {
        return filter.scope() == FilterScope.MESSAGE_ATTRIBUTES || remembered.text().length > 0;
    }

    /** The latest of a topic's messages since a position. A negative position means from now on. */
    public Recent recent(long topicId, long position, int limit) {
        long from = position < 0 || position > messages.end() ? messages.end() : position;
        List<byte[]> found = from == messages.end()
                ? List.of()
                : messages.find(new RecordWriter().number(topicId).toBytes(), from);
        List<Body> bodies = new ArrayList<>();
        for (byte[] record : found.subList(Math.max(0, found.size() - limit), found.size())) {
            RecordReader in = new RecordReader(record);
            in.uuid();
            bodies.add(Body.stored(in.bytes(), sealer));
        }
        return new Recent(bodies, messages.end(), from < messages.start() || found.size() > limit);
    }

    private static RecordWriter start(UUID messageId, Type type) {
        return new RecordWriter().uuid(messageId).choice(type);
    }

    private static MessageTrace read(RecordReader in) {
        return switch (in.choice(Type.values())) {
            case PUBLISHED ->
                new MessageTrace.Published(
                        in.arn(),
                        in.number(),
                        in.number(),
                        Stream.generate(in::number).limit(in.integer()).collect(Collectors.toSet()));
            case EMPTIED -> new MessageTrace.Emptied(in.uuid(), in.number());
            case SCHEDULED -> new MessageTrace.Scheduled(in.arn(), in.number());
            case STEPPED ->
                new MessageTrace.Stepped(
                        in.optionalArn(),
                        in.uuid(),
                        in.number(),
                        new TraceStep(
                                in.choice(STAGES), in.integer(), in.integer(), in.number(), in.number(), in.text()));
        };
    }
}
