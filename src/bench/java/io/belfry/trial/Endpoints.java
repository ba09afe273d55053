package io.belfry.trial;

import io.belfry.benchmark.Rig;
import io.belfry.model.Json;
import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.impl.ConnectionBase;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;

/** HTTP subscribers on one loopback port, each with a path and a behaviour of its own. */
final class Endpoints {
    private final Rig rig;
    private final HttpServer server;
    private final Map<String, BiConsumer<HttpServerRequest, Buffer>> behaviours = new ConcurrentHashMap<>();
    private final Map<String, CompletableFuture<String>> tokens = new ConcurrentHashMap<>();

    Endpoints(Rig rig) {
        this.rig = rig;
        this.server = rig.run(
                () -> rig.vertx.createHttpServer().requestHandler(this::handle).listen(0, "127.0.0.1"));
    }

    /** Subscribes and confirms. Returns the subscription's ARN. */
    String subscribe(
            String topic,
            String name,
            Map<String, String> attributes,
            BiConsumer<HttpServerRequest, Buffer> behaviour) {
        String path = "/" + name;
        CompletableFuture<String> token = new CompletableFuture<>();
        tokens.put(path, token);
        behaviours.put(path, behaviour);
        String arn =
                new Calls(rig).subscribe(topic, "http", "http://127.0.0.1:" + server.actualPort() + path, attributes);
        String given = token.orTimeout(2, TimeUnit.MINUTES).join();
        tokens.remove(path);
        rig.run(() -> rig.sns("ConfirmSubscription", topic, out -> out.text("Token", given)));
        return arn;
    }

    void forget(String name) {
        behaviours.remove("/" + name);
    }

    /** Ends the connection as a crashed endpoint's would. */
    static void reset(HttpServerRequest request) {
        Channel channel = ((ConnectionBase) request.connection()).channel();
        channel.config().setOption(ChannelOption.SO_LINGER, 0);
        var unused = channel.pipeline().firstContext().close();
    }

    private void handle(HttpServerRequest request) {
        request.body().onSuccess(body -> {
            BiConsumer<HttpServerRequest, Buffer> behaviour = behaviours.get(request.path());
            if (behaviour != null && "Notification".equals(request.getHeader("x-amz-sns-message-type"))) {
                behaviour.accept(request, body);
                return;
            }
            CompletableFuture<String> token = tokens.get(request.path());
            if (token != null) {
                token.complete(Json.parse(body.toString()).path("Token").asText());
            }
            request.response().end();
        });
    }
}
