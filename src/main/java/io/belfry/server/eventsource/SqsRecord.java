package io.belfry.server.eventsource;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.belfry.common.wire.MapField;
import io.belfry.common.wire.Params;
import io.belfry.model.Arn;
import io.belfry.model.Json;
import io.vertx.core.buffer.Buffer;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A received message, as one record of the event that Lambda gives a function for a queue.
 *
 * @param group null unless the queue is FIFO
 */
record SqsRecord(String id, String receipt, @Nullable String group, byte[] json) {
    private static final MapField SYSTEM = MapField.flat("Attributes", "Attribute", "Name", "Value");
    private static final MapField USER = MapField.flat("MessageAttributes", "MessageAttribute", "Name", "Value");

    /** @param message from ReceiveMessage */
    static SqsRecord of(Params message, Arn queue) {
        String id = requireNonNull(message.text("MessageId"));
        String receipt = requireNonNull(message.text("ReceiptHandle"));
        Map<String, String> system = message.textMap(SYSTEM);
        ObjectNode record =
                Json.object().put("messageId", id).put("receiptHandle", receipt).put("body", message.text("Body"));
        system.forEach(record.putObject("attributes")::put);
        ObjectNode attributes = record.putObject("messageAttributes");
        message.structMap(USER).forEach((name, value) -> {
            String text = value.text("StringValue");
            ObjectNode attribute = attributes
                    .putObject(name)
                    .put(text == null ? "binaryValue" : "stringValue", text == null ? value.text("BinaryValue") : text);
            attribute.putArray("stringListValues");
            attribute.putArray("binaryListValues");
            attribute.put("dataType", value.text("DataType"));
        });
        record.put("md5OfBody", message.text("MD5OfBody"))
                .put("md5OfMessageAttributes", message.text("MD5OfMessageAttributes"))
                .put("eventSource", "aws:sqs")
                .put("eventSourceARN", queue.toString())
                .put("awsRegion", queue.region());
        return new SqsRecord(id, receipt, queue.isFifo() ? system.get("MessageGroupId") : null, Json.unbind(record));
    }

    static byte[] event(List<SqsRecord> records) {
        Buffer event = Buffer.buffer("{\"Records\":[");
        for (int i = 0; i < records.size(); i++) {
            event.appendString(i == 0 ? "" : ",").appendBytes(records.get(i).json);
        }
        return event.appendString("]}").getBytes();
    }
}
