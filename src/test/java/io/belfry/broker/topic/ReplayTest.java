package io.belfry.broker.topic;

import static io.belfry.broker.testing.SimQueue.numbered;
import static io.belfry.broker.testing.SimQueue.texts;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.broker.queue.Received;
import io.belfry.broker.testing.Disk;
import io.belfry.broker.testing.SimQueue;
import io.belfry.broker.testing.SimTopic;
import io.belfry.broker.testing.Simulation;
import io.belfry.model.Json;
import io.belfry.storage.Kind;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReplayTest {
    private final Simulation sim = new Simulation();
    private final SimTopic topic =
            SimTopic.create(sim, "topic.fifo").set("ArchivePolicy", "{\"MessageRetentionPeriod\":2}");
    private final SimQueue queue = SimQueue.create(sim, "queue.fifo");
    private final Instant beginning = now();

    @Test
    void aReplayCatchesUpWhilePublishingGoesOnAndThenGoesLive() {
        UUID id = topic.subscribe(queue, Map.of());
        List<String> texts = numbered("m", 1030);
        topic.publish(texts.subList(0, 1000));
        assertThat(queue.drain()).hasSize(1000);

        sim.begin(topic.arn(), state -> {
            topic.in(state).subscribers().configure(id, "ReplayPolicy", replay(beginning, null), SimQueue.INITIATOR);
            return true;
        });
        for (String text : texts.subList(1000, 1030)) {
            sim.begin(topic.arn(), topic.prepare(text));
            sim.turn();
            if (text.equals("m1003")) {
                sim.diskOf(topic.arn()).failNextCommit = Disk.Failure.LOST;
                sim.turn();
            }
        }

        List<Received> received = queue.consume();
        assertThat(texts(received))
                .as("in order, and past the queue's deduplication")
                .isEqualTo(texts);
        assertThat(received.get(1002).header().form().replayed()).isTrue();
        assertThat(received.get(1029).header().form().replayed()).isFalse();
        assertThat(topic.subscription(id).replay().status()).isEqualTo(ReplayProgress.Status.COMPLETED);
    }

    @Test
    void aMessageMatchedBeforeAReplayBeganStillArrives() {
        var late = topic.prepare("late");
        topic.subscribe(queue, Map.of("ReplayPolicy", replay(beginning, null)));
        sim.ask(topic.arn(), late);
        assertThat(queue.drain()).containsExactly("late");
    }

    @Test
    void aReplayFindsAScheduledMessageAtTheTimeWhenItWentOut() {
        SimTopic standard =
                SimTopic.create(sim, "standard").set("Belfry.ArchivePolicy", "{\"MessageRetentionPeriod\":2}");
        SimQueue missed = SimQueue.create(sim, "missed");
        standard.publish("before the outage");
        standard.publishAt("due in the outage", beginning.plusSeconds(60));
        sim.run(ofSeconds(90));

        standard.subscribe(missed, Map.of("ReplayPolicy", replay(beginning.plusSeconds(30), null)));

        assertThat(missed.drain()).containsExactly("due in the outage");
    }

    @Test
    void aReplayKeepsToItsPointsAndItsFilterAndThenStaysPaused() {
        for (String text : List.of("in0", "in1", "out2", "in3", "in4")) {
            topic.publish(text);
            sim.run(ofSeconds(1));
        }
        UUID id = topic.subscribe(
                queue,
                Map.of(
                        "FilterPolicy",
                        "{\"text\":[{\"prefix\":\"in\"}]}",
                        "ReplayPolicy",
                        replay(beginning.plusSeconds(1), beginning.plusSeconds(3))));
        topic.publish("in-pause");
        assertThat(queue.drain()).containsExactly("in1", "in3");

        topic.configure(id, "ReplayPolicy", "{}");
        topic.publish("in-live");
        assertThat(queue.drain()).containsExactly("in-live");
    }

    @Test
    void aReplayFollowsTheTopicUntilAnEndingPointInTheFuture() {
        UUID id = topic.subscribe(queue, Map.of("ReplayPolicy", replay(beginning, beginning.plusSeconds(10))));
        sim.run(ofSeconds(10));
        topic.publish("last");
        sim.restart();
        sim.run(ofSeconds(1));
        topic.publish("too-late");
        assertThat(queue.drain()).containsExactly("last");
        assertThat(topic.subscription(id).replay().status()).isEqualTo(ReplayProgress.Status.COMPLETED);
    }

    @ParameterizedTest
    @ValueSource(strings = {"back", "back restart", "restart back"})
    void theArchiveKeepsPublishOrderWhenTheClockIsSetBack(String events) {
        topic.publish("first");
        sim.run(ofSeconds(5));
        topic.publish("second");
        sim.run(ofSeconds(5));
        Stream.of(events.split(" ")).forEach(event -> {
            if (event.equals("back")) {
                sim.clock.shiftWall(ofHours(-1));
            } else {
                sim.restart();
            }
        });
        topic.publish("third");
        topic.subscribe(queue, Map.of("ReplayPolicy", replay(Instant.EPOCH, null)));
        assertThat(queue.drain()).containsExactly("first", "second", "third");
    }

    @Test
    void aReplayDoesNotRunFarAheadOfAnEndpointThatTakesNothing() {
        List<String> texts = numbered("m", 2500);
        topic.publish(texts);
        UUID id =
                topic.subscribe(queue, Map.of(DeliveryOptions.PAUSED, "true", "ReplayPolicy", replay(beginning, null)));
        sim.run(ofSeconds(5));
        assertThat(sim.stored(Kind.DELIVERY)).isEqualTo(1000);

        topic.configure(id, DeliveryOptions.PAUSED, "false");
        sim.run(ofSeconds(5));
        assertThat(queue.drain()).isEqualTo(texts);
    }

    @Test
    void archivedMessagesExpire() {
        topic.publish(numbered("old", 700));
        sim.run(ofDays(1));
        topic.publish("young");
        sim.restart();
        sim.run(ofDays(1));
        topic.subscribe(queue, Map.of("ReplayPolicy", replay(beginning, null)));
        assertThat(queue.drain()).containsExactly("young");
        sim.run(ofDays(1));
        sim.assertNoMessageIsStored();
    }

    @Test
    void turningTheArchiveOffErasesItAndFreesAReplayingSubscription() {
        topic.publish(numbered("m", 700));
        UUID id = topic.subscribe(queue, Map.of("ReplayPolicy", replay(now().plusSeconds(5), now().plusSeconds(60))));
        assertThatThrownBy(topic::remove).hasMessageContaining("ArchivePolicy");
        topic.set("ArchivePolicy", "{}").publish("live");

        assertThat(topic.subscription(id).replay().status()).isEqualTo(ReplayProgress.Status.FAILED);
        assertThat(queue.drain()).containsExactly("live");
        sim.assertNoMessageIsStored();
    }

    private Instant now() {
        return Instant.ofEpochMilli(sim.clock.wallMillis());
    }

    static String replay(Instant start, Instant end) {
        return Json.write(Json.object()
                .put("PointType", "Timestamp")
                .put("StartingPoint", start.toString())
                .put("EndingPoint", Objects.toString(end, null)));
    }
}
