package io.belfry.api.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.broker.queue.CopyHeader;
import io.belfry.broker.queue.PeekedMessage;
import io.belfry.broker.queue.Queue;
import io.belfry.broker.queue.QueueCounts;
import io.belfry.delivery.Envelopes;
import io.belfry.model.Arn;
import io.belfry.model.Publication;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A queue's messages as a consumer would get them, without receiving any. */
public final class Peek implements AdminAction<Peek.Request, Peek.Answer> {
    public static final Operation<Request, Answer> OPERATION = new Operation<>("Peek", Request.class, Answer.class);

    /** @param queue its name, URL or ARN */
    public record Request(@Nullable String queue, @Nullable Integer limit) {}

    public record Answer(QueueCounts counts, List<Seen> messages) {}

    /** @param publishedId what Publish answered, for a message that came from a topic */
    public record Seen(
            String messageId,
            @Nullable String publishedId,
            String sentAt,
            int receiveCount,
            boolean inFlight,
            @Nullable String group,
            Map<String, Message.Attribute> attributes,
            String body) {}

    private record Snapshot(QueueCounts counts, List<PeekedMessage> peekedMessages) {}

    @Override
    public Operation<Request, Answer> operation() {
        return OPERATION;
    }

    @Override
    public Future<Answer> handle(Request request, AdminCall call) {
        Arn arn = call.arn("sqs", request.queue);
        call.requireToo("sqs:ReceiveMessage", arn);
        int limit = AdminCall.bounded("limit", request.limit, 10, 100);
        return call.shards()
                .ask(arn, state -> {
                    Queue queue = state.queues().require(arn);
                    return new Snapshot(queue.counts(), queue.browse(null, limit));
                })
                .compose(snapshot -> Future.all(snapshot.peekedMessages.stream()
                                .map(peeked -> seen(call, arn, peeked))
                                .toList())
                        .map(all -> new Answer(snapshot.counts, all.list())));
    }

    private static Future<Seen> seen(AdminCall call, Arn queue, PeekedMessage peeked) {
        CopyHeader header = peeked.header();
        return call.backend()
                .envelopes()
                .render(call.read(peeked.body(), queue), header.form())
                .map(copy -> {
                    Publication publication = copy.publication();
                    return new Seen(
                            header.id().toString(),
                            publication == null ? null : publication.messageId().toString(),
                            Envelopes.timestamp(header.sentAtMillis()),
                            header.receiveCount(),
                            peeked.inFlight(),
                            header.group(),
                            Message.attributesOf(copy),
                            new String(copy.text(), UTF_8));
                });
    }
}
