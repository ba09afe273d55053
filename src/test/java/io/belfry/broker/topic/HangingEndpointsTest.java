package io.belfry.broker.topic;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.broker.testing.Endpoints;
import io.belfry.broker.testing.SimTopic;
import io.belfry.broker.testing.Simulation;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HangingEndpointsTest {
    @Test
    void largeMessagesThatHangDoNotHoldUpASmallOne() {
        Simulation sim = new Simulation();
        Endpoints endpoints = sim.endpoints;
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
}
