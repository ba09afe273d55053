package io.belfry.broker.kms;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.broker.queue.MoveTask;
import io.belfry.broker.queue.QueueCounts;
import io.belfry.broker.queue.ReceiveRequest;
import io.belfry.broker.redrive.Order;
import io.belfry.broker.resend.Disposition;
import io.belfry.broker.shard.ShardState;
import io.belfry.broker.testing.Answer;
import io.belfry.broker.testing.SimQueue;
import io.belfry.broker.testing.SimTopic;
import io.belfry.broker.testing.Simulation;
import io.belfry.broker.topic.DeliveryOptions;
import io.belfry.broker.topic.DirectTopic;
import io.belfry.broker.topic.Notices;
import io.belfry.broker.topic.Outcome;
import io.belfry.broker.topic.SubscriptionName;
import io.belfry.broker.topic.TopicSettings;
import io.belfry.model.Arn;
import io.belfry.model.Content;
import io.belfry.model.Ids;
import io.belfry.model.Tags;
import io.belfry.policy.access.Policy;
import io.belfry.storage.Body;
import io.belfry.storage.LockedBody;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Bodies under a KMS key, where they meet work that was written for plain ones. */
class LockedBodyTest {
    private static final String OPEN_POLICY = """
            {"Statement":[{"Effect":"Allow","Principal":"*","Action":"kms:*","Resource":"*"}]}""";
    private static final Arn KEY = SimQueue.OWNER.own("kms", "key/" + new UUID(1, 1));
    private static final List<String> LARGE = SimQueue.numbered("x".repeat(100_000), 200);

    private final Simulation sim = new Simulation();
    private final SimTopic topic = SimTopic.create(sim, "topic");
    private final SimQueue plain = SimQueue.create(sim, "plain");
    private final SimQueue locked = SimQueue.create(sim, "locked").set("KmsMasterKeyId", KEY);

    @BeforeEach
    void createKey() {
        sim.tell(
                KEY,
                state -> state.kmsKeys().create(KmsKey.draft(KEY, false, "", Policy.parse(OPEN_POLICY), Tags.NONE)));
    }

    @Test
    void aDeadLetterThatIsReadClosedFromItsQueueIsRedriven() {
        SimQueue missing = new SimQueue(sim, SimQueue.OWNER.own("sqs", "missing"));
        UUID id = topic.subscribe(missing, SimTopic.deadLettersTo(locked));
        topic.publish("hello");
        SimQueue.create(sim, "missing");
        sim.restart();

        var order = new Order(
                new SubscriptionName(topic.arn(), id),
                Order.Source.DEAD_LETTER_QUEUE,
                0,
                Long.MAX_VALUE,
                0,
                false,
                false);
        sim.ask(topic.arn(), state -> state.redrives().start(order, SimQueue.INITIATOR));

        assertThat(missing.drain()).containsExactly("hello");
        sim.assertNoMessageIsStored();
    }

    @Test
    void aMoveTaskWhoseCallerFormatOneDidNotStoreStopsAtALockedMessage() {
        topic.subscribe(locked, Map.of());
        topic.publish("hello");

        sim.tell(locked.arn(), state -> locked.in(state).moveTasks().start(plain.arn(), 0, null));

        MoveTask task = sim.ask(
                locked.arn(), state -> locked.in(state).moveTasks().newest(1).get(0));
        assertThat(task.failure()).contains("earlier release", "Start it again");
        assertThat(plain.drain()).isEmpty();
        assertThat(locked.drain()).containsExactly("hello");
    }

    @Test
    void aTextThatReturnsFromAnEncryptedDeadLetterQueueCanFailAgain() {
        SimTopic direct = new SimTopic(sim, DirectTopic.forSms(topic.arn()));
        UUID id = DirectTopic.subscriptionOf(direct.arn()).id();
        Content text = DirectTopic.addressed(notice(direct.arn()), "+15555550100");
        sim.tell(direct.arn(), state -> state.mobile().text(Body.seal(text, Simulation.SEALER)));
        sim.endpoints.script = address -> new Outcome.Rejected("no such number");

        Disposition outcome = sim.ask(direct.arn(), state -> direct.in(state).republish(lock(text), 0, id));

        assertThat(outcome).isEqualTo(Disposition.DELIVERED);
        assertThat(direct.keptTexts(id)).containsExactly("hello");
    }

    @Test
    void aMoveTaskChangesKeysASliceAtATime() {
        plain.send(null, LARGE);

        assertArrivesInSlices(state -> plain.in(state).moveTasks().start(locked.arn(), 0, SimQueue.INITIATOR));
    }

    @Test
    void deadLettersChangeKeysASliceAtATime() {
        plain.deadLettersTo(locked, 1).send(null, LARGE);
        for (int i = 0; i < LARGE.size(); i += 10) {
            assertThat(plain.receive(10, 30)).hasSize(10);
        }
        sim.run(Duration.ofSeconds(31));

        assertArrivesInSlices(state -> plain.in(state).receive(new ReceiveRequest(1, 30, 20, null), new Answer<>()));
    }

    @Test
    void heldCopiesChangeKeysASliceAtATime() {
        UUID id = topic.subscribe(locked, Map.of(DeliveryOptions.PAUSED, "true"));
        topic.publish(LARGE);

        assertArrivesInSlices(state ->
                topic.in(state).subscribers().configure(id, DeliveryOptions.PAUSED, "false", SimQueue.INITIATOR));
    }

    @Test
    void aReplayChangesKeysASliceAtATime() {
        SimTopic archived = SimTopic.create(sim, "topic.fifo").set("ArchivePolicy", "{\"MessageRetentionPeriod\":2}");
        archived.publish(LARGE);
        UUID id = archived.subscribe(locked, Map.of());
        String policy = "{\"PointType\":\"Timestamp\",\"StartingPoint\":\"" + Instant.EPOCH + "\"}";

        assertArrivesInSlices(
                state -> archived.in(state).subscribers().configure(id, "ReplayPolicy", policy, SimQueue.INITIATOR));
    }

    private void assertArrivesInSlices(Consumer<ShardState> start) {
        sim.submit(locked.arn(), (state, reply) -> start.accept(state));
        long arrived = 0;
        for (int turn = 0; turn < LARGE.size() && arrived < LARGE.size(); turn++) {
            Answer<QueueCounts> counts =
                    sim.begin(locked.arn(), state -> locked.in(state).counts());
            sim.turn();
            assertThat(counts.get().visible() - arrived).isLessThan(LARGE.size() / 2);
            arrived = counts.get().visible();
        }
        assertThat(locked.drain()).containsExactlyInAnyOrderElementsOf(LARGE);
    }

    private Content notice(Arn source) {
        return Notices.of(
                source,
                TopicSettings.defaults(false),
                Ids.random(sim.random),
                sim.clock.wallMillis(),
                null,
                "hello".getBytes(UTF_8));
    }

    private Body lock(Content content) {
        return LockedBody.under(sim.catalog.kmsCipher().keyToWrite(KEY.toString(), topic.arn(), null), content);
    }
}
