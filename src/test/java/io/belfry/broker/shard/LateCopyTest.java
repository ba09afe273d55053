package io.belfry.broker.shard;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.broker.testing.SimQueue;
import io.belfry.broker.testing.SimTopic;
import io.belfry.broker.testing.Simulation;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A FIFO queue on another shard gets a topic's messages together, once that shard can be reached again. */
class LateCopyTest {
    private final Simulation sim = new Simulation(1, 2);
    private final SimTopic topic = SimTopic.create(sim, "topic.fifo");
    private final SimQueue queue = SimQueue.createOn(sim, 1 - sim.catalog.shardOf(topic.arn()), "queue.fifo");

    @Test
    void twoWithOneIdThatWerePublishedFiveMinutesApartBothArrive() {
        topic.subscribe(queue, Map.of());
        sim.link.cut = true;
        topic.publish("heartbeat");
        sim.run(Duration.ofMinutes(5));
        topic.publish("heartbeat");
        sim.link.cut = false;
        sim.run(Duration.ofSeconds(10));
        assertThat(queue.drain()).containsExactly("heartbeat", "heartbeat");
    }

    @Test
    void theQueueStillDeduplicatesBetweenItsSenders() {
        topic.subscribe(queue, Map.of());
        SimTopic other = SimTopic.create(sim, "other.fifo");
        other.subscribe(queue, Map.of());
        topic.publish("once");
        other.publish("once");
        queue.send("group", List.of("once"));
        assertThat(queue.drain()).containsExactly("once");
    }
}
