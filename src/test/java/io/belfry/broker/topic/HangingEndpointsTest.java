package io.belfry.broker.topic;

import static io.belfry.broker.testing.SimQueue.numbered;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.broker.testing.SimTopic;
import io.belfry.broker.testing.SimulatedEndpoints;
import io.belfry.broker.testing.Simulation;
import io.belfry.model.Arn;
import io.belfry.model.Caller;
import io.belfry.model.Tags;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HangingEndpointsTest {
    private static final int HUNG = 220;
    /** The text is also an attribute, so a message takes 250 KB. */
    private static final String LARGE = "x".repeat(125_000);

    private final Simulation sim = new Simulation();
    private final List<Attempt> hanging = new ArrayList<>();

    @Test
    void largeMessagesThatHangDoNotHoldUpASmallOne() {
        SimulatedEndpoints endpoints = sim.endpoints;
        endpoints.script = address -> address.contains("hung") ? null : Outcome.DELIVERED;
        SimTopic large = SimTopic.create(sim, "large");
        SimTopic small = SimTopic.create(sim, "small");
        int hung = 300;
        IntStream.range(0, hung).forEach(i -> large.subscribe("http://hung/" + i, Map.of()));
        small.subscribe("http://healthy", Map.of());

        large.publish("x".repeat(120_000));
        small.publish("order 17");

        assertThat(endpoints.callsTo("http://hung/" + (hung - 1)))
                .as("the bytes are used up")
                .isEmpty();
        assertThat(endpoints.deliveredTo("http://healthy")).containsExactly("order 17");
    }

    @Test
    void anotherAccountsHangingEndpointsDoNotHoldUpLargeMessages() {
        SimTopic healthy = topicOf("111111111111");
        hangWithLargeMessages();

        healthy.publish(numbered(LARGE, 30));

        assertThat(sim.endpoints.deliveredTo("http://healthy")).hasSize(30);
    }

    @Test
    void inOneAccountTheyDoSoOnlyUntilTheyHaveFailed() {
        SimTopic healthy = topicOf(Caller.DEFAULT_ACCOUNT);
        hangWithLargeMessages();
        for (int round = 0; round < 4; round++) {
            timeOutAll();
        }

        healthy.publish(numbered(LARGE, 30));

        assertThat(sim.endpoints.deliveredTo("http://healthy")).hasSize(30);
    }

    @Test
    void aFreedSlotGoesToWhoeverHasWaitedLongest() {
        hangWithLargeMessages();
        for (int round = 0; round < 4; round++) {
            timeOutAll();
        }

        assertThat(IntStream.range(0, HUNG))
                .allSatisfy(i ->
                        assertThat(sim.endpoints.callsTo("http://hung/" + i)).isNotEmpty());
    }

    @Test
    void aSubscriptionThatEndsWhileItWaitsHoldsUpNobody() {
        SimTopic gone = hangWithLargeMessages();
        SimTopic healthy = topicOf(Caller.DEFAULT_ACCOUNT);
        healthy.publish(LARGE);

        sim.tell(gone.arn(), state -> state.topics().delete(gone.arn()));
        timeOutAll();

        assertThat(sim.endpoints.deliveredTo("http://healthy")).hasSize(1);
    }

    private SimTopic topicOf(String account) {
        Arn arn = Caller.root(account, Caller.DEFAULT_REGION).own("sns", "healthy");
        sim.tell(arn, state -> state.topics().create(arn, Map.of(), Tags.NONE));
        SimTopic topic = new SimTopic(sim, arn);
        topic.subscribe("http://healthy", Map.of());
        return topic;
    }

    private SimTopic hangWithLargeMessages() {
        sim.dispatcher = attempt -> {
            if (attempt.subscription().endpoint().address().contains("hung")
                    && !attempt.form().isConfirmation()) {
                hanging.add(attempt);
            }
            sim.endpoints.dispatch(attempt);
        };
        sim.endpoints.script = address -> address.contains("hung") ? null : Outcome.DELIVERED;
        SimTopic topic = SimTopic.create(sim, "hanging");
        IntStream.range(0, HUNG).forEach(i -> topic.subscribe("http://hung/" + i, Map.of()));
        topic.publish(numbered(LARGE, 3));
        assertThat(sim.endpoints.callsTo("http://hung/" + (HUNG - 1)))
                .as("the slots are used up")
                .isEmpty();
        return topic;
    }

    private void timeOutAll() {
        sim.run(Duration.ofSeconds(15));
        hanging.forEach(attempt -> attempt.report().accept(new Outcome.Retry("no answer")));
        hanging.clear();
        sim.settle();
    }
}
