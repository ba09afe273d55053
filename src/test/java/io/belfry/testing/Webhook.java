package io.belfry.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.belfry.model.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.ToIntFunction;
import org.awaitility.Awaitility;

/** An HTTP subscriber on loopback. It records every post, and answers notifications as it is told to. */
public final class Webhook implements AutoCloseable {
    private final HttpServer server;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Collection<Post> posts = new ConcurrentLinkedQueue<>();
    private volatile ToIntFunction<Post> answer = post -> 200;

    public record Post(Headers headers, String body) {
        public String type() {
            return headers.getFirst("x-amz-sns-message-type");
        }

        public String field(String name) {
            return Json.parse(body).path(name).textValue();
        }
    }

    public Webhook() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 256);
        server.setExecutor(threads);
        server.createContext("/", this::handle);
        server.start();
    }

    public String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort() + "/hook";
    }

    /** The function gives a notification's status. It may block, to play an endpoint that hangs. */
    public void answerWith(ToIntFunction<Post> status) {
        answer = status;
    }

    /** Subscribes this endpoint and confirms it. Returns the subscription's ARN. */
    public String subscribeTo(Clients clients, String topicArn, Map<String, String> attributes) {
        int before = posts("SubscriptionConfirmation").size();
        String arn = clients.subscribe(topicArn, "http", url(), attributes);
        String token = await("SubscriptionConfirmation", before + 1).get(before).field("Token");
        clients.sns().confirmSubscription(call -> call.topicArn(topicArn).token(token));
        return arn;
    }

    public List<Post> posts(String type) {
        return posts.stream().filter(post -> type.equals(post.type())).toList();
    }

    /** The posts of this type, once there are at least that many. */
    public List<Post> await(String type, int count) {
        return Awaitility.await()
                .pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofSeconds(60))
                .until(() -> posts(type), found -> found.size() >= count);
    }

    private void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            Post post = new Post(
                    exchange.getRequestHeaders(),
                    new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            posts.add(post);
            exchange.sendResponseHeaders("Notification".equals(post.type()) ? answer.applyAsInt(post) : 200, -1);
        }
    }

    @Override
    public void close() {
        threads.shutdownNow();
        server.stop(0);
    }
}
