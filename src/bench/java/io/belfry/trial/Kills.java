package io.belfry.trial;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.cli.BelfryProcess;
import io.belfry.storage.PrivateFiles;
import io.belfry.testing.Clients;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;

/**
 * Kills the real process under mixed load, again and again on one data folder, and then checks every acknowledged message. Half
 * the kills are with one shard, and half with four. {@code bench/run kills [COUNT]}
 */
public final class Kills {
    /** Beside those that are counted, a start is killed this often, at any point of its recovery. */
    private static final int START_KILLED_ONE_IN = 4;

    private Kills() {}

    public record Outcome(int acknowledged, int startsKilled) {}

    public static void main(String[] arguments) throws Exception {
        int count = arguments.length == 0 ? 200 : Integer.parseInt(arguments[0]);
        for (int shards : new int[] {1, 4}) {
            int kills = shards == 1 ? count / 2 : count - count / 2;
            Path home = Files.createTempDirectory("belfry-kills-");
            System.err.println("Working in " + home + ", which is kept after a failure.");
            Outcome outcome = run(home, shards, kills, 1000);
            System.out.printf(
                    "%d shards: %d kills under load and %d during a start, %d messages acknowledged; none lost, doubled or out of order%n",
                    shards, kills, outcome.startsKilled, outcome.acknowledged);
            PrivateFiles.deleteFolder(home);
        }
    }

    /** @param mostPerLife how many messages a server acknowledges at most before its kill */
    public static Outcome run(Path home, int shards, int kills, int mostPerLife) throws Exception {
        Files.writeString(home.resolve("belfry.yaml"), "shards: " + shards);
        SplittableRandom random = new SplittableRandom();
        int startsKilled = 0;
        try (Traffic traffic = new Traffic()) {
            for (int life = 0; life < kills; life++) {
                long began = System.nanoTime();
                long startNanos;
                try (BelfryProcess server = serve(home);
                        Clients aws = server.connect()) {
                    startNanos = System.nanoTime() - began;
                    if (life == 0) {
                        traffic.createResources(aws);
                    }
                    try (var unused = traffic.sendAndConsume(aws)) {
                        traffic.awaitMore(1 + random.nextInt(mostPerLife));
                        server.kill();
                    }
                    assertThat(server.output()).doesNotContain("ERROR");
                }
                if (life % START_KILLED_ONE_IN == 0) {
                    try (var unused = serve(home)) {
                        TimeUnit.NANOSECONDS.sleep(random.nextLong(startNanos / 3, startNanos));
                    }
                    startsKilled++;
                }
            }
            try (BelfryProcess server = serve(home);
                    Clients aws = server.connect()) {
                traffic.audit(aws, traffic.acknowledged());
            }
            return new Outcome(traffic.acknowledged().size(), startsKilled);
        }
    }

    private static BelfryProcess serve(Path home) throws IOException {
        return BelfryProcess.serve(home, "--config", "belfry.yaml");
    }
}
