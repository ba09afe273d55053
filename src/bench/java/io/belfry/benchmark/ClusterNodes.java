package io.belfry.benchmark;

import static org.awaitility.Awaitility.await;

import io.belfry.cli.Main;
import io.belfry.model.Caller;
import io.belfry.testing.Clients;
import io.belfry.testing.KafkaBrokers;
import io.belfry.testing.Ports;
import io.belfry.testing.RawHttp;
import io.belfry.testing.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/** Three brokers and three nodes, all real processes, with room for a fourth node. */
final class ClusterNodes implements AutoCloseable {
    /** This node reaches Kafka through relays, which can be cut, if there are to be any. */
    static final int RELAYED = 2;

    final Path folder = Files.createTempDirectory("belfry-cluster");
    final KafkaBrokers kafka;
    private final boolean relays;
    private final List<Integer> ports = Ports.free(4);
    private final Map<Integer, Process> processes = new ConcurrentHashMap<>();

    /** @param compiler an option for every JVM */
    ClusterNodes(String compiler, boolean relays) throws IOException {
        Runtime.getRuntime()
                .addShutdownHook(
                        new Thread(() -> ProcessHandle.current().children().forEach(ProcessHandle::destroyForcibly)));
        this.relays = relays;
        this.kafka = new KafkaBrokers(folder.resolve("kafka"), 3, compiler);
        kafka.awaitAll();
        for (int node = 0; node < 3; node++) {
            launch(node);
        }
        IntStream.range(0, 3).forEach(this::awaitReady);
    }

    void launch(int node) throws IOException {
        Path config = Files.writeString(
                folder.resolve(node + ".yaml"),
                "cluster: {kafka: '%s', advertise: '%s'}"
                        .formatted(
                                relays && node == RELAYED ? kafka.relayedAddresses() : kafka.addresses(),
                                addressOf(node)));
        ProcessBuilder builder = kafka.java(
                Main.class,
                folder.resolve(node + ".log"),
                "serve",
                "--port",
                ports.get(node).toString(),
                "--config",
                config.toString(),
                "--data",
                dataOf(node).toString());
        builder.environment().putAll(TestServer.ENVIRONMENT);
        builder.environment().put("BELFRY_MASTER_KEY", "0123456789abcdef".repeat(4));
        processes.put(node, builder.start());
    }

    void awaitReady(int node) {
        await().atMost(Duration.ofMinutes(2))
                .ignoreExceptions()
                .pollInterval(Duration.ofMillis(250))
                .until(() -> isReady(node));
    }

    boolean isReady(int node) throws IOException {
        return RawHttp.get(urlOf(node), "/ready").startsWith("HTTP/1.1 200");
    }

    Clients clientsOf(int node) {
        return new Clients(
                urlOf(node), TestServer.KEY_ID, TestServer.SECRET, Caller.DEFAULT_REGION, Duration.ofSeconds(6));
    }

    Process process(int node) {
        return processes.get(node);
    }

    Collection<Process> processes() {
        return processes.values();
    }

    Path dataOf(int node) {
        return folder.resolve("node-" + node);
    }

    String addressOf(int node) {
        return "127.0.0.1:" + ports.get(node);
    }

    String urlOf(int node) {
        return "http://" + addressOf(node);
    }

    /** The folder stays, for its logs. */
    @Override
    public void close() {
        processes.values().forEach(process -> process.destroyForcibly().onExit().join());
        kafka.close();
    }
}
