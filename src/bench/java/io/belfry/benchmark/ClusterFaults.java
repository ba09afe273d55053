package io.belfry.benchmark;

import static org.awaitility.Awaitility.await;

import io.belfry.storage.PrivateFiles;
import io.belfry.testing.Clients;
import io.belfry.testing.KafkaBrokers;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A cluster of real processes, under load through one fault after another. */
public final class ClusterFaults {
    private static final double AFTER_A_DEATH = 15;
    private static final double AFTER_A_CLEAN_STOP = 2;
    /** Kafka's own timeout decides how long a dead broker holds up commits. */
    private static final double AFTER_A_BROKERS_DEATH = 25;

    private final ClusterNodes nodes;
    /** What a load balancer would send requests to. */
    private final Map<Integer, Clients> up = new ConcurrentHashMap<>();

    private final ClusterTraffic traffic;
    private final List<String> late = new ArrayList<>();

    private interface Fault {
        void cause() throws IOException;
    }

    private ClusterFaults(ClusterNodes nodes) {
        this.nodes = nodes;
        IntStream.range(0, 3).forEach(this::putIn);
        this.traffic = new ClusterTraffic(() -> {
            List<Clients> all = List.copyOf(up.values());
            return all.get(ThreadLocalRandom.current().nextInt(all.size()));
        });
    }

    public static void main(String[] arguments) throws IOException {
        ClusterNodes nodes = new ClusterNodes(KafkaBrokers.QUICK_START, true);
        List<String> faults;
        try (nodes) {
            faults = new ClusterFaults(nodes).run();
        }
        faults.stream().limit(20).forEach(System.out::println);
        System.out.println(
                faults.isEmpty()
                        ? "Nothing was lost, doubled, out of order or late."
                        : "FAILED. The logs are in " + nodes.folder);
        if (faults.isEmpty()) {
            PrivateFiles.deleteFolder(nodes.folder);
        }
        System.exit(faults.isEmpty() ? 0 : 1);
    }

    private List<String> run() throws IOException {
        through("warming up", 12, AFTER_A_DEATH, () -> {});
        through("no fault", 4, AFTER_A_CLEAN_STOP, () -> {});
        through(
                "a node is killed",
                10,
                AFTER_A_DEATH,
                () -> takeOut(0).destroyForcibly().onExit().join());
        through("it returns with an empty disk", 5, AFTER_A_DEATH, () -> {
            PrivateFiles.deleteFolder(nodes.dataOf(0));
            start(0);
        });
        through("a node is frozen", 10, AFTER_A_DEATH, () -> signal(takeOut(1), "STOP"));
        through("it is woken", 4, AFTER_A_DEATH, () -> {
            signal(nodes.process(1), "CONT");
            putIn(1);
        });
        through("a node is cut off from Kafka", 1, AFTER_A_DEATH, () -> {
            takeOut(ClusterNodes.RELAYED);
            nodes.kafka.setRelaysCut(true);
            await().atMost(Duration.ofSeconds(30)).until(() -> !nodes.isReady(ClusterNodes.RELAYED));
            ClusterTraffic.pause(9000);
        });
        through("it is connected again", 4, AFTER_A_DEATH, () -> {
            nodes.kafka.setRelaysCut(false);
            putIn(ClusterNodes.RELAYED);
        });
        through("a fourth node joins", 5, AFTER_A_DEATH, () -> start(3));
        through("it stops cleanly", 3, AFTER_A_CLEAN_STOP, () -> stop(3));
        for (int node = 0; node < 3; node++) {
            int turn = node;
            through("node " + node + " stops cleanly", 2, AFTER_A_CLEAN_STOP, () -> stop(turn));
            through("it starts again", 8, AFTER_A_DEATH, () -> start(turn));
        }
        through("a broker is killed", 16, AFTER_A_BROKERS_DEATH, () -> nodes.kafka.kill(0));
        return Stream.concat(traffic.finish().stream(), late.stream()).toList();
    }

    private void through(String name, int seconds, double limitSeconds, Fault fault) throws IOException {
        fault.cause();
        ClusterTraffic.pause(1000L * seconds);
        ClusterTraffic.Spell spell = traffic.takeSpell();
        System.out.printf(
                "%-32s the longest send took %4.1f s; %d calls failed%n",
                name, spell.longestSeconds(), spell.failedCalls());
        if (spell.longestSeconds() > limitSeconds) {
            late.add("Service took over " + limitSeconds + " s to come back when " + name);
        }
    }

    private void start(int node) throws IOException {
        nodes.launch(node);
        putIn(node);
    }

    private void stop(int node) {
        Process process = takeOut(node);
        process.destroy();
        process.onExit().join();
    }

    private void putIn(int node) {
        nodes.awaitReady(node);
        up.put(node, nodes.clientsOf(node));
    }

    private Process takeOut(int node) {
        up.remove(node);
        return nodes.process(node);
    }

    private static void signal(Process process, String name) throws IOException {
        new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid())
                .start()
                .onExit()
                .join();
    }
}
