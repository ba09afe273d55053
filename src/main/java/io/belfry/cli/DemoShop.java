package io.belfry.cli;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.belfry.broker.queue.TopicSendCheck;
import io.belfry.cli.client.ClientProfile;
import io.belfry.cli.client.Session;
import io.belfry.common.wire.ClientCodec;
import io.belfry.common.wire.MapField;
import io.belfry.common.wire.Params;
import io.belfry.common.wire.Result;
import io.belfry.common.wire.Service;
import io.belfry.model.Arn;
import io.belfry.model.Caller;
import io.belfry.model.Json;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerRequest;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** The demo's application: it publishes orders, and has a webhook for shipping. It uses nothing but SNS's and SQS's own calls. */
final class DemoShop implements AutoCloseable {
    private static final MapField QUEUE_ATTRIBUTES = MapField.flat("Attributes", "Attribute", "Name", "Value");
    private static final MapField ATTRIBUTES = MapField.nested("Attributes", "key", "value");
    private static final Caller OWNER = Caller.root(Caller.DEFAULT_ACCOUNT, Caller.DEFAULT_REGION);

    private final Session server;
    private final CompletableFuture<String> token = new CompletableFuture<>();
    private final Set<String> shipped = ConcurrentHashMap.newKeySet();
    private volatile boolean shippingIsDown;

    DemoShop(ClientProfile profile) {
        server = new Session(profile);
    }

    Session server() {
        return server;
    }

    Arn createTopic(String name) {
        sns("CreateTopic", out -> out.text("Name", name));
        return OWNER.own("sns", name);
    }

    /** Makes the queue, with a policy that admits the topic. */
    void subscribeQueue(Arn topic, String name, Map<String, String> attributes) {
        Arn queue = OWNER.own("sqs", name);
        server.call(Service.SQS, ClientCodec.JSON, "CreateQueue", out -> {
            out.text("QueueName", name);
            out.textMap(
                    QUEUE_ATTRIBUTES,
                    Map.of(
                            "Policy",
                            TopicSendCheck.admitting(null, queue, topic).json()));
        });
        subscribe(topic, "sqs", queue.toString(), attributes);
    }

    /** Starts the webhook, and returns its confirmed subscription. */
    String subscribeShipping(Arn topic, Map<String, String> attributes) {
        HttpServer webhook = server.await((vertx, profile) ->
                vertx.createHttpServer().requestHandler(this::ship).listen(0, "127.0.0.1"));
        subscribe(topic, "http", "http://127.0.0.1:" + webhook.actualPort() + "/shipping", attributes);
        String received =
                token.orTimeout(DemoStory.PATIENCE_SECONDS, TimeUnit.SECONDS).join();
        return requireNonNull(sns("ConfirmSubscription", out -> {
                    out.text("TopicArn", topic.toString());
                    out.text("Token", received);
                })
                .text("SubscriptionArn"));
    }

    /** Returns the message's id. */
    String publish(Arn topic, String eventType, int order) {
        return requireNonNull(sns("Publish", out -> {
                    out.text("TopicArn", topic.toString());
                    out.text("Message", "{\"order\":" + order + "}");
                    out.text("MessageAttributes.entry.1.Name", "event_type");
                    out.text("MessageAttributes.entry.1.Value.DataType", "String");
                    out.text("MessageAttributes.entry.1.Value.StringValue", eventType);
                })
                .text("MessageId"));
    }

    void setShippingDown(boolean down) {
        shippingIsDown = down;
    }

    Set<String> shipped() {
        return shipped;
    }

    @Override
    public void close() {
        server.close();
    }

    private void ship(HttpServerRequest request) {
        request.body().onSuccess(body -> {
            JsonNode envelope = Json.parse(body.toString());
            boolean down = shippingIsDown;
            if (envelope.has("Token")) {
                token.complete(envelope.path("Token").asText());
            } else if (!down) {
                shipped.add(envelope.path("MessageId").asText());
            }
            request.response().setStatusCode(down ? 503 : 200).end();
        });
    }

    private void subscribe(Arn topic, String protocol, String endpoint, Map<String, String> attributes) {
        sns("Subscribe", out -> {
            out.text("TopicArn", topic.toString());
            out.text("Protocol", protocol);
            out.text("Endpoint", endpoint);
            out.textMap(ATTRIBUTES, attributes);
        });
    }

    private Params sns(String action, Result parameters) {
        return server.call(Service.SNS, ClientCodec.QUERY, action, parameters);
    }
}
