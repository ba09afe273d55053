package io.belfry.delivery.http;

import static io.belfry.testing.Configured.publish;
import static io.belfry.testing.Configured.soon;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.belfry.delivery.lambda.Handlers;
import io.belfry.testing.Configured;
import io.belfry.testing.PlainHttp;
import io.belfry.testing.RawHttp;
import io.belfry.testing.TestServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Deliveries that are aimed at Belfry itself. Under --dev, which these servers run with, any call is the root's. */
class OwnPortsTest {
    private static final Set<String> HOP_HEADERS = Set.of("host", "content-length", "connection");

    @TempDir
    Path folder;

    private final List<Integer> proxied = new CopyOnWriteArrayList<>();

    @Test
    void noDeliveryActsOnAServerByAnyNameOrThroughAProxy() throws IOException {
        try (TestServer target = Configured.start(folder, "queues: {jobs: {}}")) {
            HttpServer proxy = proxyTo(target.url());
            int port = URI.create(target.url()).getPort();
            List<String> urls = List.of(
                    target.url() + "/?Action=CreateQueue&QueueName=planted",
                    target.url() + "/000000000000/jobs?Action=DeleteQueue",
                    "http://LOCALHOST:" + port + "/?Action=CreateQueue&QueueName=planted",
                    "http://[::ffff:127.0.0.1]:" + port + "/?Action=CreateQueue&QueueName=planted",
                    "http://127.0.0.1:" + proxy.getAddress().getPort() + "/?Action=CreateQueue&QueueName=planted");
            try {
                for (String url : urls) {
                    aimAt(target, url);
                }
            } finally {
                proxy.stop(0);
            }
            assertThat(proxied).containsExactly(403);
            assertThat(target.clients().sqs().listQueues().queueUrls())
                    .singleElement()
                    .asString()
                    .endsWith("/jobs");
        }
    }

    @Test
    void noDeliveryEndsAFunctionsProcess() throws IOException {
        try (TestServer server = Configured.start(folder, """
                topics: {t: {subscriptions: [{function: f}]}}
                functions: {f: {command: [sh, -c, 'echo $AWS_LAMBDA_RUNTIME_API >> notes; exec sleep 600'], timeout-seconds: 300}}
                """)) {
            String id = publish(server.clients(), "t", "m");
            String api = soon().until(() -> Handlers.notes(folder), notes -> !notes.isEmpty())
                    .get(0);

            // The function's own delivery keeps its server busy, so a second one tells when the post is over.
            try (TestServer sender = Configured.start(Files.createDirectory(folder.resolve("sender")), "")) {
                aimAt(sender, "http://" + api + "/2018-06-01/runtime/init/error");
            }

            assertThat(RawHttp.get("http://" + api, "/2018-06-01/runtime/invocation/next", "Host: " + api))
                    .contains(id);
        }
    }

    /** The request for a confirmation is already a delivery, to a URL that the subscriber chose. */
    private static void aimAt(TestServer server, String url) {
        server.clients().subscribe(server.clients().createTopic("aimed", Map.of()), "http", url, Map.of());
        soon().until(() -> !server.server().pendingWork().look().isBusy());
    }

    private HttpServer proxyTo(String url) throws IOException {
        HttpServer proxy = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        proxy.createContext("/", exchange -> {
            Map<String, String> headers = new HashMap<>();
            exchange.getRequestHeaders().forEach((name, values) -> headers.put(name, values.get(0)));
            headers.keySet().removeIf(name -> HOP_HEADERS.stream().anyMatch(name::equalsIgnoreCase));
            String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
            int status = PlainHttp.send("POST", url + exchange.getRequestURI(), headers, body)
                    .status();
            proxied.add(status);
            exchange.sendResponseHeaders(status, -1);
            exchange.close();
        });
        proxy.start();
        return proxy;
    }
}
