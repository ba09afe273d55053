package io.belfry.api.sqs;

import static io.belfry.model.AttributeChanges.show;

import io.belfry.api.Backend;
import io.belfry.api.Call;
import io.belfry.api.Transport;
import io.belfry.broker.queue.CopyHeader;
import io.belfry.broker.queue.Received;
import io.belfry.common.wire.ListField;
import io.belfry.common.wire.Output;
import io.belfry.common.wire.Result;
import io.belfry.model.Arn;
import io.belfry.model.Content;
import io.belfry.model.Ids;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Renders received messages with the attributes that the caller asked for. */
final class ReceiveAnswer {
    private static final ListField MESSAGES = ListField.flat("Messages", "Message");
    private static final ListField SYSTEM_NAMES =
            ListField.flat("MessageSystemAttributeNames", "MessageSystemAttributeName");
    private static final ListField USER_NAMES = ListField.flat("MessageAttributeNames", "MessageAttributeName");

    private final Backend backend;
    private final Transport transport;
    private final List<String> systemNames;
    private final List<String> userNames;

    private record Rendered(Received received, Future<Content> copy) {}

    ReceiveAnswer(Call call) {
        this.backend = call.backend();
        this.transport = call.transport();
        this.systemNames = new ArrayList<>(call.params().texts(SYSTEM_NAMES));
        this.systemNames.addAll(call.params().texts(Sqs.ATTRIBUTE_NAMES));
        this.userNames = call.params().texts(USER_NAMES);
    }

    Future<Result> of(List<Received> messages) {
        if (messages.isEmpty()) {
            return Future.succeededFuture(Result.EMPTY);
        }
        List<Rendered> rendered = new ArrayList<>(messages.size());
        List<Future<Content>> unfinished = new ArrayList<>();
        for (Received message : messages) {
            if (message.header().lock() != null) {
                transport.noteKeyedMessage();
            }
            Future<Content> copy = backend.envelopes()
                    .render(message.body().content(), message.header().form());
            rendered.add(new Rendered(message, copy));
            if (!copy.succeeded()) {
                unfinished.add(copy);
            }
        }
        Result result = out -> out.structs(MESSAGES, rendered, this::write);
        return unfinished.isEmpty()
                ? Future.succeededFuture(result)
                : Future.all(unfinished).map(result);
    }

    private void write(Output out, Rendered message) {
        Content copy = message.copy.result();
        out.text("MessageId", message.received.header().id().toString());
        out.text(
                "ReceiptHandle",
                message.received.receipt().toHandle(backend.keyring().receipts()));
        out.text("MD5OfBody", copy.md5());
        out.body("Body", copy);
        Map<String, String> system = systemNames.isEmpty() ? Map.of() : systemAttributes(message.received, copy);
        if (!system.isEmpty()) {
            out.textMap(Sqs.ATTRIBUTES, system);
        }
        MessageAttributes.write(out, MessageAttributes.select(copy.attributes(), userNames));
    }

    private Map<String, String> systemAttributes(Received message, Content copy) {
        CopyHeader header = message.header();
        Map<String, String> all = new LinkedHashMap<>();
        all.put("SenderId", copy.senderId());
        all.put("SentTimestamp", Long.toString(header.sentAtMillis()));
        all.put("ApproximateReceiveCount", Integer.toString(header.receiveCount()));
        all.put("ApproximateFirstReceiveTimestamp", Long.toString(header.firstReceivedAtMillis()));
        show(
                all,
                "SequenceNumber",
                message.sequenceNumber() == 0 ? null : message.sequenceNumber(),
                Ids::sequenceNumber);
        show(all, "MessageGroupId", header.group(), text -> text);
        show(
                all,
                "MessageDeduplicationId",
                header.deduplicationId(),
                id -> id.open(backend.keyring().sealer()));
        show(all, "DeadLetterQueueSourceArn", header.deadLetterSource(), Arn::toString);
        show(all, MessageAttributes.TRACE_HEADER, copy.traceHeader(), text -> text);
        if (!systemNames.contains("All")) {
            all.keySet().retainAll(systemNames);
        }
        return all;
    }
}
