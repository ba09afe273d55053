package io.belfry.broker.topic;

import static io.belfry.broker.testing.SimQueue.numbered;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.broker.queue.Chaos;
import io.belfry.broker.testing.SimQueue;
import io.belfry.broker.testing.SimTopic;
import io.belfry.broker.testing.SimulatedEndpoints;
import io.belfry.broker.testing.Simulation;
import io.belfry.common.meter.SubscriptionCount;
import io.belfry.model.Content;
import io.belfry.model.Ids;
import io.belfry.model.Publication;
import io.belfry.storage.Body;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Belfry's own attributes: pauses, long retries, the circuit breaker, chaos, and delivery at a later time. */
class DeliveryOptionsTest {
    private static final String HOOK = "http://hook";
    private static final Outcome DOWN = new Outcome.Retry(503, "down");

    private final Simulation sim = new Simulation(1, 2);
    private final SimTopic topic = SimTopic.create(sim, "topic");

    @Test
    void aPauseSpendsNoRetriesAndOutlastsARestart() {
        UUID id = topic.subscribe(HOOK, Map.of());
        sim.endpoints.script = address -> DOWN;
        topic.publish("first");
        topic.configure(id, DeliveryOptions.PAUSED, "true");
        topic.publish(numbered("m", 700));
        sim.run(ofDays(1));
        sim.restart();
        sim.run(ofDays(1));
        assertThat(sim.endpoints.callsTo(HOOK)).hasSize(1);

        sim.endpoints.script = address -> Outcome.DELIVERED;
        topic.configure(id, DeliveryOptions.PAUSED, "false");

        assertThat(sim.endpoints.deliveredTo(HOOK)).hasSize(701).doesNotHaveDuplicates();
        sim.assertNoMessageIsStored();
    }

    @Test
    void aPausedFifoSubscriptionKeepsItsOrderAndMessagesThatShareADeduplicationId() {
        SimTopic fifo = SimTopic.create(sim, "topic.fifo");
        SimQueue queue = SimQueue.create(sim, "queue.fifo");
        UUID id = fifo.subscribe(queue, Map.of(DeliveryOptions.PAUSED, "true"));
        fifo.publish(numbered("m", 600));
        sim.run(ofMinutes(11));
        fifo.publish("m0");
        assertThat(queue.drain()).isEmpty();

        sim.begin(fifo.arn(), state -> {
            fifo.in(state).subscribers().configure(id, DeliveryOptions.PAUSED, "", SimQueue.INITIATOR);
            return true;
        });
        fifo.publish("live");
        sim.run(ofSeconds(5));

        assertThat(queue.drain())
                .hasSize(602)
                .startsWith(numbered("m", 600).toArray(String[]::new))
                .endsWith("m0", "live");
    }

    @Test
    void retriesGoOnForDaysAndNoLonger() {
        UUID id = topic.subscribe(
                HOOK, Map.of("Belfry.RetrySeconds", "" + ofDays(3).toSeconds()));
        sim.endpoints.script = address -> DOWN;
        topic.publish("m");
        sim.run(ofDays(1));
        sim.restart();
        assertThat(sim.catalog.meters().find(topic.arn(), id).lastFailure())
                .as("a restart does not hide the failure")
                .isEqualTo("down");
        sim.run(ofDays(2).minusSeconds(1));
        assertThat(topic.kept(id)).isEmpty();

        sim.run(ofSeconds(1));

        List<SimulatedEndpoints.Call> calls = sim.endpoints.callsTo(HOOK);
        assertThat(topic.kept(id)).singleElement().matches(kept -> kept.attempts() == calls.size());
        assertThat(IntStream.range(1, calls.size())
                        .mapToLong(i -> calls.get(i).at() - calls.get(i - 1).at())
                        .max())
                .hasValue(ofMinutes(15).toMillis());
    }

    @Test
    void anOpenBreakerOnlyProbesAndDrainsAfterASuccess() {
        UUID id = topic.subscribe(HOOK, Map.of("Belfry.CircuitBreaker", "{\"failures\":3,\"probeSeconds\":60}"));
        sim.endpoints.script = address -> DOWN;
        topic.publish(numbered("m", 200));
        int beforeOpening = sim.endpoints.callsTo(HOOK).size();
        sim.run(ofHours(5));
        assertThat(sim.endpoints.callsTo(HOOK)).hasSize(beforeOpening + 300);
        assertThat(topic.kept(id)).isEmpty();

        sim.endpoints.script = address -> new Outcome.Rejected(404, "half deployed");
        sim.run(ofMinutes(2));
        assertThat(topic.kept(id)).as("only the probes").hasSize(2);

        sim.endpoints.script = address -> Outcome.DELIVERED;
        sim.run(ofMinutes(1));
        assertThat(sim.endpoints.deliveredTo(HOOK)).hasSize(198).doesNotHaveDuplicates();
        assertThat(sim.catalog.meters().find(topic.arn(), id).get(SubscriptionCount.BREAKER_OPEN))
                .isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void chaosRepeatsAndReordersByItsSeedAndLosesNothing(boolean onQueue) {
        List<String> arrived = underChaos(onQueue, "a", 7);

        assertThat(arrived).containsAll(numbered("m", 100)).hasSizeBetween(110, 150);
        assertThat(arrived.stream().distinct().toList()).isNotEqualTo(numbered("m", 100));
        assertThat(underChaos(onQueue, "b", 7)).isEqualTo(arrived);
        assertThat(underChaos(onQueue, "c", 8)).isNotEqualTo(arrived);
        sim.assertNoMessageIsStored();
    }

    private List<String> underChaos(boolean onQueue, String name, int seed) {
        String chaos = "{\"seed\":" + seed + ",\"duplicates\":0.3,\"reorder\":0.3}";
        SimTopic own = SimTopic.create(sim, name);
        SimQueue queue =
                SimQueue.createOn(sim, sim.catalog.shardOf(own.arn()), name).set(Chaos.ATTRIBUTE, onQueue ? chaos : "");
        own.subscribe(queue, onQueue ? Map.of() : Map.of(Chaos.ATTRIBUTE, chaos));
        own.publish(numbered("m", 100));
        sim.run(ofSeconds(1));
        return queue.drain();
    }

    @Test
    void aMessageForLaterOutlastsARestartAndGoesToThoseSubscribedThen() {
        long due = sim.clock.wallMillis() + ofDays(2).toMillis();
        for (String text : List.of("soon", "never")) {
            Publication publication = new Publication(
                    topic.arn(), Ids.random(sim.random), sim.clock.wallMillis(), null, 1, true, null, null, Map.of());
            Body body = Body.seal(
                    new Content(text.getBytes(UTF_8), List.of(), Publication.SENDER_ID, null, publication),
                    Simulation.SEALER);
            sim.ask(topic.arn(), state -> topic.in(state).publishAt(body, text.equals("soon") ? due : due + 1000));
        }
        sim.restartAfter(() -> sim.clock.pass(ofDays(1).toMillis()));
        topic.subscribe(HOOK, Map.of());
        sim.run(ofDays(1).minusMillis(1));
        assertThat(sim.endpoints.callsTo(HOOK)).isEmpty();

        sim.run(Duration.ofMillis(1));
        assertThat(sim.endpoints.deliveredTo(HOOK)).containsExactly("soon");
        topic.remove();
        sim.assertNoMessageIsStored();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    Belfry.Paused         | yes                 | true
    Belfry.RetrySeconds   | 1209601             | 1209600
    Belfry.CircuitBreaker | {"failures":0}      | 1000
    Belfry.CircuitBreaker | {"failure":3}       | failure
    Belfry.WhenKeptIsFull | drop                | drop-oldest
    Belfry.Chaos          | {"duplicates":2}    | from 0 to 1
    """)
    void aBadValueIsRefusedWithWhatWouldDo(String name, String value, String hint) {
        UUID id = topic.subscribe(HOOK, Map.of());
        assertThatThrownBy(() -> topic.configure(id, name, value)).hasMessageContaining(hint);
    }
}
