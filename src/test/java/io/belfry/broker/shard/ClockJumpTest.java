package io.belfry.broker.shard;

import static io.belfry.broker.testing.SimQueue.numbered;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.broker.queue.QueueCounts;
import io.belfry.broker.testing.SimQueue;
import io.belfry.broker.testing.Simulation;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ClockJumpTest {
    private final Simulation sim = new Simulation();
    private final SimQueue queue = SimQueue.create(sim, "queue");

    @ParameterizedTest
    @CsvSource({"365, false", "-365, false", "365, true", "-365, true"})
    void settingTheClockNeitherExpiresABacklogNorFreezesALease(int days, boolean thenRestart) {
        queue.set("MessageRetentionPeriod", 60).send(null, numbered("m", 2));
        queue.receive(1, 30);
        sim.run(ofSeconds(20));

        sim.clock.shiftWall(ofDays(days));
        assertThat(queue.counts()).isEqualTo(new QueueCounts(1, 1, 0));
        if (thenRestart) {
            sim.restart();
        }
        sim.run(ofMillis(9999));
        assertThat(queue.counts()).isEqualTo(new QueueCounts(1, 1, 0));
        sim.run(ofMillis(1));
        assertThat(queue.counts()).isEqualTo(new QueueCounts(2, 0, 0));
        sim.run(ofSeconds(30));
        sim.assertNoMessageIsStored();
    }

    @ParameterizedTest
    @ValueSource(ints = {365, -365})
    void aWrongClockAtStartCostsNoBacklog(int days) {
        queue.send(null, numbered("m", 2));
        queue.receive(1, 30);
        sim.restartAfter(() -> sim.clock.shiftWall(ofDays(days)));
        sim.run(ofSeconds(30));
        assertThat(queue.drain()).containsExactlyInAnyOrder("m0", "m1");
    }

    @Test
    void anIdleSpellBeforeARestartCounts() {
        queue.send(null, List.of("m"));
        sim.run(ofDays(4).minusSeconds(1));
        sim.restart();
        assertThat(queue.counts().visible()).isOne();
        sim.run(ofSeconds(1));
        sim.assertNoMessageIsStored();
    }
}
