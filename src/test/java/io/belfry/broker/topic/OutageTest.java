package io.belfry.broker.topic;

import static io.belfry.broker.testing.SimQueue.numbered;
import static io.belfry.broker.testing.SimQueue.texts;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.broker.testing.SimQueue;
import io.belfry.broker.testing.SimTopic;
import io.belfry.broker.testing.SimulatedEndpoints;
import io.belfry.broker.testing.Simulation;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OutageTest {
    private static final String HOOK = "http://hook";
    private static final Outcome DOWN = new Outcome.Retry("connection refused");

    private final Simulation sim = new Simulation();
    private final SimTopic topic = SimTopic.create(sim, "topic");

    /** Two retries at once, three at the minimum, five backing off, and the rest at the maximum. */
    @ParameterizedTest
    @CsvSource({
        "linear,      10 74 138 202 266",
        "arithmetic,  10 35 86 163 266",
        "geometric,   10 11 26 91 266",
        "exponential, 10 13 25 73 266"
    })
    void attemptsFollowThePolicyThroughRestartsAndThenGoToTheDeadLetterQueue(String function, String backoff) {
        SimQueue dead = SimQueue.create(sim, "dead");
        UUID id = topic.subscribe(HOOK, SimTopic.deadLettersTo(dead));
        topic.configure(id, "DeliveryPolicy", """
                {"healthyRetryPolicy":{"minDelayTarget":10,"maxDelayTarget":266,"numRetries":14,"numNoDelayRetries":2,
                "numMinDelayRetries":3,"numMaxDelayRetries":4,"backoffFunction":"%s"}}""".formatted(function));
        List<Long> delays = Stream.of(("0 0 10 10 10 " + backoff + " 266 266 266 266").split(" "))
                .map(seconds -> 1000 * Long.parseLong(seconds))
                .toList();
        sim.endpoints.script = address -> DOWN;
        long start = sim.clock.monotonicMillis();
        List<String> texts = numbered("m", 40);
        topic.publish(texts);
        for (int i = 0; i < 36; i++) {
            sim.run(ofSeconds(100));
            sim.restart();
        }

        Set<Long> lastAttempts = new HashSet<>();
        for (String text : texts) {
            List<Long> times = sim.endpoints.callsTo(HOOK).stream()
                    .filter(call -> call.text().equals(text))
                    .map(SimulatedEndpoints.Call::at)
                    .toList();
            assertThat(times).hasSize(15).startsWith(start);
            for (int retry = 1; retry < times.size(); retry++) {
                long delay = delays.get(retry - 1);
                assertThat(times.get(retry) - times.get(retry - 1))
                        .as("retry %d", retry)
                        .isBetween(
                                delay == 0 ? 0 : Math.max(10_000, delay * 9 / 10), Math.min(266_000, delay * 11 / 10));
            }
            lastAttempts.add(times.get(14));
        }
        assertThat(lastAttempts).as("jitter spreads the retries").hasSizeGreaterThan(30);
        assertThat(dead.drain()).containsExactlyInAnyOrderElementsOf(texts);
        sim.assertNoMessageIsStored();
    }

    @Test
    void afterAnHourWhatStillHasRetriesIsDeliveredAndTheRestIsKept() {
        UUID id = topic.subscribe(HOOK, Map.of("DeliveryPolicy", """
                {"healthyRetryPolicy":{"minDelayTarget":60,"maxDelayTarget":60,"numRetries":30}}"""));
        sim.endpoints.script = address -> DOWN;
        List<String> texts = numbered("minute", 60);
        for (String text : texts) {
            topic.publish(text);
            sim.run(ofSeconds(50));
            sim.restartAfter(() -> sim.clock.pass(9000));
            sim.run(ofSeconds(1));
        }
        sim.endpoints.script = address -> Outcome.DELIVERED;
        sim.run(ofMinutes(1));

        assertThat(topic.keptTexts(id)).isEqualTo(texts.subList(0, 31));
        assertThat(topic.kept(id))
                .allMatch(kept -> kept.attempts() == 31 && kept.reason().contains("connection refused"));
        assertThat(sim.endpoints.deliveredTo(HOOK)).containsExactlyInAnyOrderElementsOf(texts.subList(31, 60));
    }

    @Test
    void moreRetriesThanAWindowHoldsAreEachDeliveredOnce() {
        topic.subscribe(HOOK, Map.of());
        sim.endpoints.script = address -> DOWN;
        topic.publish(numbered("m", 6000));
        sim.run(ofSeconds(30));
        sim.endpoints.script = address -> Outcome.DELIVERED;
        sim.run(ofSeconds(10));

        assertThat(sim.endpoints.deliveredTo(HOOK)).isEqualTo(numbered("m", 6000));
        assertThat(sim.endpoints.callsTo(HOOK)).hasSize(18_000);
        sim.assertNoMessageIsStored();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 7, 2500})
    void maxReceivesPerSecondGenerationsAttempts(int rate) {
        topic.subscribe(HOOK, Map.of("DeliveryPolicy", "{\"throttlePolicy\":{\"maxReceivesPerSecond\":" + rate + "}}"));
        sim.run(ofMinutes(1));
        topic.publish(numbered("m", 3 * rate));
        for (int second = 1; second <= 2; second++) {
            sim.run(ofSeconds(1));
            assertThat(sim.endpoints.callsTo(HOOK))
                    .hasSizeBetween(second * rate * 999 / 1000, second * rate * 1001 / 1000 + 1);
        }
        sim.run(ofMillis(1010));
        assertThat(sim.endpoints.deliveredTo(HOOK)).isEqualTo(numbered("m", 3 * rate));
    }

    @Test
    void aHungEndpointHoldsFewAttemptsAndARestartRepeatsThem() {
        topic.subscribe(HOOK, Map.of());
        sim.endpoints.script = address -> null;
        topic.publish(numbered("m", 100));
        List<SimulatedEndpoints.Call> hung = sim.endpoints.callsTo(HOOK);
        assertThat(hung).hasSizeBetween(16, 17);

        sim.endpoints.script = address -> Outcome.DELIVERED;
        sim.restart();
        hung.forEach(call -> call.attempt().report().accept(DOWN));
        sim.run(ofMinutes(5));
        assertThat(sim.endpoints.deliveredTo(HOOK)).isEqualTo(numbered("m", 100));
        sim.assertNoMessageIsStored();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 200})
    void hungEndpointsDoNotStopAHealthyOne(int hung) {
        numbered("http://hung", hung).forEach(address -> topic.subscribe(address, Map.of()));
        topic.subscribe(HOOK, Map.of());
        sim.endpoints.script = address -> address.equals(HOOK) ? Outcome.DELIVERED : null;
        topic.publish(numbered("m", 100));
        assertThat(sim.endpoints.deliveredTo(HOOK)).isEqualTo(numbered("m", 100));
    }

    @Test
    void aFanOutWiderThanTheShardsRoomReachesEveryone() {
        List<String> addresses = numbered("http://hook", 4500);
        addresses.forEach(address -> topic.subscribe(address, Map.of()));
        Set<String> reached = new HashSet<>();
        sim.endpoints.script = address -> reached.add(address) ? Outcome.DELIVERED : DOWN;
        topic.publish("m");
        assertThat(reached).hasSameSizeAs(addresses);
        sim.assertNoMessageIsStored();
    }
}
