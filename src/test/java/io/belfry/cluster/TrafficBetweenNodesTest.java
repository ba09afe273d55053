package io.belfry.cluster;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.testing.Clients;
import io.belfry.testing.Relays;
import io.belfry.testing.TestServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.services.sqs.model.Message;

/** Two nodes with nothing set up, which reach each other through relays that record every byte. */
class TrafficBetweenNodesTest {
    private static final String TEXT = "the text of a message ".repeat(500);

    @Test
    void aRecordingShowsNothingAndPlayingItAgainDoesNothing(@TempDir Path folder) throws IOException {
        try (Relays relays = Relays.recording();
                TestCluster cluster = new TestCluster(folder, "replicas: 1, shards: 2")) {
            for (int node = 0; node < 2; node++) {
                cluster.advertiseThrough(relays, node);
                cluster.start(node);
            }
            cluster.awaitBalance();
            List<Clients> nodes =
                    List.of(cluster.node(0).clients(), cluster.node(1).clients());

            // Whichever node owns the queue, the other forwards its calls.
            for (Clients node : nodes) {
                String url = node.createQueue("recorded-queue", Map.of());
                assertThat(url).startsWith("http://");
                node.sqs().sendMessage(call -> call.queueUrl(url).messageBody(TEXT));
                assertThat(node.take(url, 1)).extracting(Message::body).containsExactly(TEXT);
            }

            List<Relays.Recording> recordings = relays.recordings();
            String sent = recordings.stream()
                    .map(each -> each.sent().toString(ISO_8859_1))
                    .collect(Collectors.joining());
            String answered = recordings.stream()
                    .map(each -> each.answered().toString(ISO_8859_1))
                    .collect(Collectors.joining());
            assertThat(List.of(sent, answered))
                    .allSatisfy(bytes -> assertThat(bytes)
                            .hasSizeGreaterThan(TEXT.length())
                            .doesNotContain("the text of a message", "recorded-queue", TestServer.KEY_ID, "HTTP/1.1"));

            for (Relays.Recording recording : recordings) {
                playAgain(recording);
            }
            String url = nodes.get(0).createQueue("recorded-queue", Map.of());
            assertThat(nodes.get(0)
                            .sqs()
                            .receiveMessage(call -> call.queueUrl(url).waitTimeSeconds(1))
                            .messages())
                    .isEmpty();
        }
    }

    /** Returns once the node has hung up. */
    private static void playAgain(Relays.Recording recording) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), recording.port())) {
            socket.setSoTimeout(30_000);
            socket.getOutputStream().write(recording.sent().toByteArray());
            socket.getInputStream().readAllBytes();
        } catch (SocketException reset) {
            // The node hung up before it had read everything.
        }
    }
}
