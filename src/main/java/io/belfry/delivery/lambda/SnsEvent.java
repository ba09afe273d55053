package io.belfry.delivery.lambda;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.belfry.model.Arn;
import io.belfry.model.Content;
import io.belfry.model.Json;
import java.util.List;

/** The event that Lambda gives a function for a topic's message: the envelope, with Lambda's differences. */
final class SnsEvent {
    private static final List<String> FIELDS = List.of(
            "Type", "MessageId", "TopicArn", "Subject", "Message", "Timestamp", "SignatureVersion", "Signature");

    private SnsEvent() {}

    static byte[] of(Content rendered, Arn subscription) {
        JsonNode envelope = Json.parse(new String(rendered.text(), UTF_8));
        ObjectNode event = Json.object();
        ObjectNode sns = event.putArray("Records")
                .addObject()
                .put("EventSource", "aws:sns")
                .put("EventVersion", "1.0")
                .put("EventSubscriptionArn", subscription.toString())
                .putObject("Sns");
        FIELDS.forEach(name -> sns.set(name, envelope.get(name)));
        sns.set("SigningCertUrl", envelope.get("SigningCertURL"));
        sns.set("UnsubscribeUrl", envelope.get("UnsubscribeURL"));
        ObjectNode attributes = sns.putObject("MessageAttributes");
        envelope.path("MessageAttributes")
                .forEachEntry((name, attribute) -> attributes
                        .putObject(name)
                        .put("Type", attribute.path("Type").asText().startsWith("Binary") ? "Binary" : "String")
                        .set("Value", attribute.get("Value")));
        if (envelope.has("Replayed")) {
            sns.put("Replayed", true);
        }
        return Json.unbind(event);
    }
}
