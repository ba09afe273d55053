package io.belfry.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.testing.Jvm;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A failure names its seed, and {@code bench/run simulation 1 SEED} tells its story. */
class SimulationTest {
    private static final int SEEDS = 400;
    private static final int REPLAYED = 60;

    @Test
    void everyMessageIsAccountedFor() {
        assertThat(Search.firstFailure(SEEDS)).isNull();
    }

    /** Another process has other identity hashes, and walks {@code Map.of} in another order. */
    @Test
    void aSeedGivesTheSameRunInAnotherProcess() throws IOException {
        List<String> command = Jvm.command(Search.class);
        command.add(Integer.toString(REPLAYED));
        Process other = new ProcessBuilder(command).redirectErrorStream(true).start();
        long fingerprint = 0;
        for (long seed = 1; seed <= REPLAYED; seed++) {
            fingerprint = 31 * fingerprint + new Scenario(seed, null).run();
        }
        assertThat(new String(other.getInputStream().readAllBytes(), UTF_8))
                .contains("0 failed, fingerprint %016x".formatted(fingerprint));
    }
}
