package io.belfry.api.http.connection;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.belfry.server.ServerOptions;
import io.belfry.testing.RawHttp;
import io.belfry.testing.TestServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ConnectionLimitsTest {
    private static final String POST = "POST / HTTP/1.1\r\nHost: localhost\r\n";

    @TempDir
    Path home;

    private TestServer server;
    private final List<AutoCloseable> open = new ArrayList<>();

    @AfterEach
    void stop() throws Exception {
        for (AutoCloseable connection : open) {
            connection.close();
        }
        server.close();
    }

    @Test
    void slowClientsAreCutOffAndThoseThatWaitOrKeepUpAreNot() throws IOException {
        start("slow-client-seconds: 1");
        String queue = server.clients().createQueue("jobs", Map.of());
        RawHttp poller =
                connect(RawHttp.request("POST /", "Action=ReceiveMessage&WaitTimeSeconds=3&QueueUrl=" + queue));
        RawHttp keptAlive = connect("GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n");
        RawHttp silent = connect("");
        RawHttp stalledHead = connect(POST);
        RawHttp stalledBody = connect(POST + "Content-Length: 900000\r\n\r\n" + "x".repeat(800_000));
        RawHttp trickling = connect(POST + "Content-Length: 900000\r\n\r\n");
        askForLargeAnswer();
        String piece = "x".repeat(ConnectionWatch.MIN_BYTES_PER_SECOND);
        RawHttp steady = connect(POST + "Connection: close\r\nContent-Length: " + (20 + 30 * piece.length())
                + "\r\n\r\nAction=ListQueues&x=");

        AtomicInteger pieces = new AtomicInteger();
        await().pollInterval(Duration.ofMillis(100))
                .atMost(Duration.ofSeconds(30))
                .until(() -> {
                    steady.write(piece);
                    trickle(trickling);
                    return pieces.incrementAndGet() == 30;
                });

        assertThat(steady.readToEnd()).startsWith("HTTP/1.1 200");
        assertThat(poller.readToEnd()).startsWith("HTTP/1.1 200");
        assertThat(silent.readToEnd()).isEmpty();
        assertThat(List.of(stalledHead.readToEnd(), stalledBody.readToEnd()))
                .allMatch(answer -> answer.startsWith("HTTP/1.1 503") && answer.contains("too slowly"));
        awaitCutOff("slow-request", 3);
        awaitCutOff("slow-reader", 1);
        keptAlive.write(RawHttp.request("GET /ready", ""));
        assertThat(keptAlive.readToEnd()).endsWith("ready\n");
    }

    @Test
    void pastTheNumberOfConnectionsANewOneIsRefusedAndIdleOnesMakeRoom() throws IOException {
        start("connections: 2");
        List<RawHttp> idle = new ArrayList<>();
        for (int i = 0; i < 2; i++) {
            idle.add(connect("GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n"));
            assertThat(idle.get(i).read(12)).isEqualTo("HTTP/1.1 200");
        }

        assertThat(connect("").readToEnd()).startsWith("HTTP/1.1 503").contains("server's 2 connections");

        await().ignoreExceptions()
                .until(() -> RawHttp.get(server.url(), "/health").startsWith("HTTP/1.1 200"));
    }

    @Test
    void halfReadRequestsShareABudgetThatSmallRequestsDoNotNeed() throws IOException {
        start("half-read-megabytes: 1");
        for (int i = 0; i < 3; i++) {
            connect(POST + "a:b\r\n".repeat(2400));
        }

        awaitCutOff("half-read", 1);
        assertThat(server.clients().sqs().listQueues().queueUrls()).isEmpty();
    }

    @Test
    void unsentAnswersShareABudgetThatIsGivenBack() throws Exception {
        start("unsent-megabytes: 4");
        askForLargeAnswer();
        awaitCutOff("unsent", 1);
        for (AutoCloseable reader : open) {
            reader.close();
        }

        await().ignoreExceptions()
                .untilAsserted(() -> assertThat(server.clients()
                                .sqs()
                                .receiveMessage(call -> call.queueUrl("large")
                                        .maxNumberOfMessages(10)
                                        .visibilityTimeout(0))
                                .messages())
                        .isNotEmpty());
    }

    @Test
    void aClientThatSendsOnWithoutReadingIsCutOff() throws IOException {
        start("");
        RawHttp client = connect("");

        assertThatThrownBy(() -> {
                    while (!Thread.currentThread().isInterrupted()) {
                        client.write("GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n".repeat(1000));
                    }
                })
                .isInstanceOf(SocketException.class);
        awaitCutOff("pipelining", 1);
    }

    private static void trickle(RawHttp connection) throws IOException {
        try {
            connection.write("x");
        } catch (SocketException cutOff) {
            connection.close();
        }
    }

    private void start(String limits) throws IOException {
        server = TestServer.configured(home, ServerOptions.Mode.DEV, "limits: {" + limits + "}");
    }

    private RawHttp connect(String sent) throws IOException {
        RawHttp connection = new RawHttp(server.url());
        open.add(connection);
        connection.write(sent);
        return connection;
    }

    /** More than the kernel's buffers take, for a client that reads none of it. XML makes each character five. */
    private void askForLargeAnswer() throws IOException {
        String queue = server.clients().createQueue("large", Map.of());
        for (int i = 0; i < 2; i++) {
            server.clients().sqs().sendMessage(call -> call.queueUrl(queue).messageBody("&".repeat(1 << 20)));
        }

        Socket socket = new Socket();
        open.add(socket);
        socket.setReceiveBufferSize(4096);
        socket.connect(new InetSocketAddress(
                InetAddress.getLoopbackAddress(), URI.create(server.url()).getPort()));
        socket.getOutputStream()
                .write(RawHttp.request(
                                "POST /",
                                "Action=ReceiveMessage&MaxNumberOfMessages=10&VisibilityTimeout=0&QueueUrl=" + queue)
                        .getBytes(UTF_8));
        assertThat(socket.getInputStream().read()).isEqualTo('H');
    }

    private void awaitCutOff(String limit, int least) {
        Pattern sample = Pattern.compile("belfry_connections_cut_off_total\\{limit=\"" + limit + "\"} (\\d+)");
        await().untilAsserted(() -> {
            String metrics = RawHttp.get(server.url(), "/metrics");
            Matcher count = sample.matcher(metrics);
            assertThat(count.find() ? Integer.parseInt(count.group(1)) : 0)
                    .as(limit)
                    .isGreaterThanOrEqualTo(least);
        });
    }
}
