package io.belfry.broker.topic;

import static io.belfry.broker.testing.SimQueue.numbered;
import static io.belfry.broker.testing.SimQueue.texts;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.broker.testing.Disk;
import io.belfry.broker.testing.SimQueue;
import io.belfry.broker.testing.SimTopic;
import io.belfry.broker.testing.Simulation;
import io.belfry.model.ApiException;
import io.belfry.model.ErrorCode;
import io.belfry.storage.Kind;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FanOutTest {
    @ParameterizedTest
    @ValueSource(longs = {0, Simulation.ROOMY_CACHE})
    void aSharedBodyIsStoredOnceAndGoesWithItsLastHolder(long cacheBytes) {
        Simulation sim = new Simulation(1, cacheBytes, List.of(Disk.inMemory()));
        SimTopic topic = SimTopic.create(sim, "topic");
        SimQueue dead = SimQueue.create(sim, "dead");
        SimQueue failing = SimQueue.create(sim, "failing").deadLettersTo(dead, 1);
        SimQueue expiring = SimQueue.create(sim, "expiring").set("MessageRetentionPeriod", 60);
        SimQueue purged = SimQueue.create(sim, "purged").set("DelaySeconds", 900);
        SimQueue deleted = SimQueue.create(sim, "deleted");
        List.of(failing, expiring, purged, deleted).forEach(queue -> topic.subscribe(queue, Map.of()));
        topic.publish(numbered("m", 700));
        assertThat(sim.stored(Kind.BODY)).isEqualTo(700);

        while (failing.counts().visible() > 0) {
            failing.receive(10, 0);
        }
        purged.purge();
        sim.restart();
        deleted.receive(10, 600);
        deleted.remove();
        sim.run(ofMinutes(1));
        assertThat(sim.stored(Kind.BODY_HOLDERS)).isZero();
        assertThat(dead.drain()).isEqualTo(numbered("m", 700));
        sim.assertNoMessageIsStored();
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5, 6})
    void aFaultyLinkAndCrashesLoseNothingRepeatNothingAndKeepOrder(long seed) {
        Simulation sim = new Simulation(seed, 3);
        SimTopic topic = SimTopic.create(sim, "topic.fifo");
        int home = sim.catalog.shardOf(topic.arn());
        int far = (home + 1) % 3;
        int farther = (home + 2) % 3;
        SimQueue near = SimQueue.createOn(sim, home, "near.fifo");
        SimQueue distant = SimQueue.createOn(sim, far, "distant.fifo");
        SimQueue poisoned = SimQueue.createOn(sim, farther, "poisoned");
        SimQueue queueLetters = SimQueue.createOn(sim, far, "queue-letters");
        SimQueue topicLetters = SimQueue.createOn(sim, farther, "topic-letters.fifo");
        SimQueue closed = SimQueue.createOn(sim, far, "closed.fifo").set("Policy", "");
        SimQueue alsoClosed =
                SimQueue.createOn(sim, farther, "also-closed.fifo").set("Policy", "");
        List.of(near, distant, poisoned.deadLettersTo(queueLetters, 1))
                .forEach(queue -> topic.subscribe(queue, Map.of()));
        topic.subscribe(closed, SimTopic.deadLettersTo(topicLetters));
        UUID refusedTwice = topic.subscribe(alsoClosed, SimTopic.deadLettersTo(closed));

        sim.link.faulty = true;
        List<String> texts = numbered("m", 900);
        for (int i = 0; i < texts.size(); i += 15) {
            publishUntilAcknowledged(topic, texts.subList(i, i + 15));
            poisoned.poll(0);
            if (sim.random.nextInt(10) == 0) {
                sim.restart();
            } else if (sim.random.nextInt(3) == 0) {
                sim.disks.get(sim.random.nextInt(3)).failNextCommit =
                        sim.random.nextBoolean() ? Disk.Failure.APPLIED : Disk.Failure.LOST;
            }
            sim.run(ofMillis(sim.random.nextInt(1500)));
        }
        sim.disks.forEach(disk -> disk.failNextCommit = null);
        sim.run(ofMinutes(3));
        while (poisoned.counts().visible() > 0) {
            poisoned.receive(10, 0);
        }
        sim.run(ofMinutes(3));

        for (SimQueue queue : List.of(near, distant, topicLetters, queueLetters)) {
            assertThat(queue.drain()).as("%s with seed %d", queue.arn(), seed).isEqualTo(texts);
        }
        assertThat(topic.keptTexts(refusedTwice)).as("kept with seed %d", seed).isEqualTo(texts);
        topic.remove();
        sim.assertNoMessageIsStored();
    }

    @Test
    void aDeadLetterComesBackIfItsQueueWentWhileItTravelled() {
        Simulation sim = new Simulation(1, 2);
        SimQueue dead = SimQueue.createOn(sim, 1, "dead");
        SimQueue source = SimQueue.createOn(sim, 0, "source").deadLettersTo(dead, 1);
        source.send(null, List.of("m"));
        sim.link.cut = true;
        source.receive(1, 0);
        assertThat(source.receive(1, 0)).isEmpty();
        dead.remove();
        sim.link.cut = false;
        sim.run(ofSeconds(1));

        assertThat(source.drain()).containsExactly("m");
        sim.assertNoMessageIsStored();
    }

    /** The topic's deduplication makes the repeats safe. */
    private static void publishUntilAcknowledged(SimTopic topic, List<String> texts) {
        while (true) {
            try {
                topic.publish(texts);
                return;
            } catch (ApiException refusal) {
                assertThat(refusal.code()).isEqualTo(ErrorCode.SERVICE_UNAVAILABLE);
                topic.sim().run(ofSeconds(1));
            }
        }
    }
}
