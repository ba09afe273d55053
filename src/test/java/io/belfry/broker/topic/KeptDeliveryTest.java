package io.belfry.broker.topic;

import static io.belfry.broker.testing.SimQueue.numbered;
import static io.belfry.broker.testing.SimQueue.texts;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.broker.testing.SimQueue;
import io.belfry.broker.testing.SimTopic;
import io.belfry.broker.testing.SimulatedEndpoints;
import io.belfry.broker.testing.Simulation;
import io.belfry.model.Caller;
import io.belfry.model.Protocol;
import io.belfry.storage.Kind;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeptDeliveryTest {
    private static final String HOOK = "http://hook";
    private static final Endpoint ENDPOINT = new Endpoint(Protocol.HTTP, HOOK);

    private final Simulation sim = new Simulation();
    private final SimTopic topic = SimTopic.create(sim, "topic");

    @ParameterizedTest
    @CsvSource({"true, does not exist", "false, has no policy"})
    void whatADeadLetterQueueRefusesIsKeptWithBothReasons(boolean missing, String reason) {
        SimQueue dead = SimQueue.create(sim, "dead").set("Policy", "");
        UUID id = topic.subscribe(HOOK, SimTopic.deadLettersTo(dead));
        if (missing) {
            dead.remove();
        }
        sim.endpoints.script = address -> new Outcome.Rejected("status 404");
        topic.publish("m");

        assertThat(topic.kept(id)).singleElement().satisfies(kept -> {
            assertThat(kept.attempts()).isOne();
            assertThat(kept.reason()).contains("status 404", reason);
        });
    }

    @ParameterizedTest
    @CsvSource(
            value = {Caller.DEFAULT_ACCOUNT, "link"},
            nullValues = "link")
    void unsubscribingKeepsWhatWaitsAndWhatIsUnderWay(String account) {
        UUID id = topic.subscribe(HOOK, Map.of());
        sim.endpoints.script = address -> null;
        topic.publish(numbered("m", 700));
        topic.unsubscribe(id, account);
        List<SimulatedEndpoints.Call> underWay = sim.endpoints.callsTo(HOOK);
        underWay.get(0).attempt().report().accept(Outcome.DELIVERED);
        underWay.get(1).attempt().report().accept(new Outcome.Retry("timeout"));
        sim.settle();
        sim.restart();
        sim.run(ofDays(2));

        assertThat(topic.keptTexts(id))
                .containsExactlyInAnyOrderElementsOf(numbered("m", 700).subList(1, 700));
        assertThat(sim.endpoints.callsTo(HOOK)).hasSameSizeAs(underWay);
        assertThat(sim.stored(Kind.SUBSCRIPTION) + sim.stored(Kind.DELIVERY)).isZero();
    }

    @Test
    void keptDeliveriesExpireAfterFourteenDays() {
        UUID id = topic.subscribe(HOOK, Map.of());
        sim.endpoints.script = address -> new Outcome.Rejected("status 404");
        topic.publish(numbered("early", 700));
        sim.run(ofDays(1));
        topic.publish("late");
        sim.restart();

        sim.run(ofDays(13).minusMillis(1));
        assertThat(topic.kept(id)).hasSize(701);
        sim.run(ofMillis(1));
        assertThat(topic.keptTexts(id)).containsExactly("late");
        sim.run(ofDays(1));
        sim.assertNoMessageIsStored();
    }

    @Test
    void deletingATopicTakesItsKeptAndWaitingDeliveriesAndNoOthers() {
        SimTopic neighbour = SimTopic.create(sim, "topic2");
        UUID spared = neighbour.subscribe(HOOK, Map.of());
        topic.subscribe(HOOK, Map.of());
        topic.subscribe("http://hung", Map.of());
        sim.endpoints.script = address -> address.equals(HOOK) ? new Outcome.Rejected("status 404") : null;
        topic.publish(numbered("m", 1200));
        neighbour.publish("spared");

        sim.begin(topic.arn(), state -> {
            state.topics().delete(topic.arn());
            return true;
        });
        sim.endpoints.callsTo("http://hung").get(0).attempt().report().accept(Outcome.DELIVERED);
        sim.turn();
        sim.turn();
        sim.restart();
        assertThat(neighbour.keptTexts(spared)).containsExactly("spared");
        neighbour.remove();
        sim.assertNoMessageIsStored();
        assertThat(sim.stored(Kind.SUBSCRIPTION)).isZero();
    }

    @Test
    void aPendingSubscriptionKeepsWhatItSkipsAndConfirmingSendsNone() {
        UUID id = topic.request(ENDPOINT, Map.of());
        List<String> texts = numbered("m", 1500);
        topic.publish(texts.subList(0, 1100));
        sim.restart();
        topic.publish(texts.subList(1100, 1500));
        topic.confirm(id);
        topic.publish("live");

        assertThat(topic.keptTexts(id)).isEqualTo(texts);
        assertThat(sim.stored(Kind.BODY)).isEqualTo(1500);
        assertThat(sim.endpoints.deliveredTo(HOOK)).containsExactly("live");
    }

    @Test
    void aPendingSubscriptionVanishesTwoDaysAfterItsLatestRequest() {
        UUID id = topic.request(ENDPOINT, Map.of());
        sim.run(ofDays(1));
        assertThat(topic.request(ENDPOINT, Map.of())).isEqualTo(id);
        assertThat(sim.endpoints.confirmations).hasSize(2);
        sim.restart();

        sim.run(ofDays(2).minusMillis(1));
        assertThat(topic.subscription(id)).isNotNull();
        sim.run(ofMillis(1));
        assertThat(topic.subscription(id)).isNull();
        assertThat(sim.stored(Kind.SUBSCRIPTION)).isZero();
        assertThatThrownBy(() -> topic.confirm(id)).hasMessageContaining("Token");
    }
}
