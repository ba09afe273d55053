package io.belfry.broker.topic;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.broker.redrive.Order;
import io.belfry.broker.testing.SimQueue;
import io.belfry.broker.testing.SimTopic;
import io.belfry.broker.testing.Simulation;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A redrive covers what had failed when it began, whatever the clock says. */
class RedriveHorizonTest {
    private final Simulation sim = new Simulation();
    private final SimTopic topic = SimTopic.create(sim, "topic");

    @ParameterizedTest
    @EnumSource(names = {"KEPT", "DEAD_LETTER_QUEUE"})
    void oneToTheTopicDoesNotChaseItsOwnFailures(Order.Source source) {
        SimQueue missing = new SimQueue(sim, SimQueue.OWNER.own("sqs", "missing"));
        UUID id = topic.subscribe(
                missing, source == Order.Source.KEPT ? Map.of() : SimTopic.deadLettersTo(SimQueue.create(sim, "dead")));
        SimQueue neighbour = SimQueue.create(sim, "neighbour");
        topic.subscribe(neighbour, Map.of());
        topic.publish("m");

        SubscriptionName name = new SubscriptionName(topic.arn(), id);
        Order order = new Order(name, source, 0, Long.MAX_VALUE, 0, true, false);
        sim.begin(topic.arn(), state -> state.redrives().start(order, SimQueue.INITIATOR));
        sim.clock.shiftWall(Duration.ofHours(-1));
        sim.settle();

        assertThat(neighbour.drain()).containsExactly("m", "m");
    }
}
