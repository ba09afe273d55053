package io.belfry.broker.queue;

import static io.belfry.broker.testing.SimQueue.numbered;
import static io.belfry.broker.testing.SimQueue.texts;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.broker.testing.SimQueue;
import io.belfry.broker.testing.Simulation;
import io.belfry.model.Arn;
import io.belfry.storage.Change;
import io.belfry.storage.Kind;
import io.belfry.storage.RecordWriter;
import io.belfry.storage.StoreKeys;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MoveTaskTest {
    private final Simulation sim = new Simulation(1, 2);
    private final List<String> texts = numbered("m", 1200);
    private final SimQueue dead = SimQueue.createOn(sim, 0, "dead.fifo");

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aTaskKeepsItsRateAndOrderAcrossRestarts(int sourceShard) {
        SimQueue source = deadLetterAllFrom(sourceShard);
        start(null, 100);
        for (int second = 1; second <= 5; second++) {
            sim.run(ofSeconds(1));
            sim.restart();
            assertThat(task().moved()).isBetween(100L * second, 100L * second + 10);
        }
        sim.run(ofSeconds(8));

        assertThat(task().status()).isEqualTo(MoveTask.Status.COMPLETED);
        assertThat(task().moved()).isEqualTo(1200);
        List<Received> moved = source.consume();
        assertThat(texts(moved)).isEqualTo(texts);
        assertThat(moved).allMatch(message -> message.header().receiveCount() == 1);
        sim.assertNoMessageIsStored();
    }

    @Test
    void aCancelledTaskLeavesTheRest() {
        SimQueue source = deadLetterAllFrom(0);
        long number = start(null, 10).number();
        sim.run(ofSeconds(2));
        sim.tell(dead.arn(), state -> dead.in(state).moveTasks().cancel(number));
        sim.restart();
        sim.run(ofMinutes(1));

        assertThat(task().status()).isEqualTo(MoveTask.Status.CANCELLED);
        assertThat(source.drain()).isEqualTo(texts.subList(0, 21));
        assertThat(dead.drain()).isEqualTo(texts.subList(21, 1200));
    }

    @Test
    void aTaskWhoseDestinationGoesFailsAndLosesNothing() {
        deadLetterAllFrom(0);
        SimQueue destination = SimQueue.createOn(sim, 1, "destination.fifo");
        sim.link.cut = true;
        start(destination.arn(), 10);
        sim.run(ofSeconds(2));
        destination.remove();
        sim.link.cut = false;
        sim.run(ofSeconds(5));

        assertThat(task().status()).isEqualTo(MoveTask.Status.FAILED);
        assertThat(new HashSet<>(dead.drain())).isEqualTo(new HashSet<>(texts));
        dead.remove();
        assertThat(sim.stored(Kind.MOVE_TASK)).isZero();
    }

    @Test
    void aTaskDoesNotReviveExpiredMessages() {
        SimQueue standard = SimQueue.createOn(sim, 0, "dead").set("MessageRetentionPeriod", 60);
        SimQueue source = SimQueue.createOn(sim, 0, "source").deadLettersTo(standard, 1);
        source.send(null, List.of("old"));
        source.receive(1, 50);
        sim.run(ofSeconds(50));
        standard.send(null, List.of("young"));
        source.receive(1, 30);
        sim.run(ofSeconds(20));

        sim.tell(standard.arn(), state -> standard.in(state).moveTasks().start(source.arn(), 0, SimQueue.INITIATOR));
        assertThat(source.drain()).containsExactly("young");
        sim.assertNoMessageIsStored();
    }

    @Test
    void aMessageThatAnotherShardBouncesStillKnowsItsSource() {
        SimQueue source = deadLetterAllFrom(0);
        startTaskThatBounces(() -> {});
        MoveTask bounced = task();

        start(null, 0);

        assertThat(task().status()).isEqualTo(MoveTask.Status.COMPLETED);
        assertThat(source.drain()).isEqualTo(texts);
        assertThat(bounced.status()).isEqualTo(MoveTask.Status.FAILED);
        assertThat(bounced.moved()).isZero();
    }

    /** With 1,100 groups ahead of them, the groups that a task moves first are not in memory. */
    @ParameterizedTest
    @CsvSource({"0, 1", "0, 499", "0, 1200", "1100, 1", "1100, 499", "1100, 1200"})
    void fifoMessagesThatBounceKeepTheirPlaces(int groupsAhead, int lengthOfFirstGroup) {
        List<String> ahead = numbered("z", groupsAhead);
        sim.tell(dead.arn(), state -> ahead.forEach(text -> dead.send(state, text, text, text, null)));
        List<String> first = numbered("a", lengthOfFirstGroup);
        List<String> second = numbered("b", 600);
        dead.send("a", first);
        dead.send("b", second);
        startTaskThatBounces(() -> {});
        assertThat(task().status()).isEqualTo(MoveTask.Status.FAILED);

        List<Received> beforeRestart = dead.receive(10, 30);
        dead.delete(beforeRestart);
        sim.restart();

        assertThat(Stream.concat(texts(beforeRestart).stream(), dead.drain().stream()))
                .containsExactlyElementsOf(
                        Stream.of(ahead, first, second).flatMap(List::stream).toList());
        sim.assertNoMessageIsStored();
    }

    @Test
    void fifoMessagesThatBounceGoBehindOneThatWasReceivedMeanwhile() {
        dead.send("group", texts);
        List<Received> received = new ArrayList<>();
        startTaskThatBounces(() -> received.addAll(dead.receive(1, 30)));
        sim.restart();

        assertThat(dead.receive(1, 30)).isEmpty();
        dead.delete(received);
        assertThat(dead.drain())
                .hasSize(1199)
                .startsWith("m501")
                .endsWith(texts.subList(0, 500).toArray(String[]::new));
    }

    @Test
    void aTaskWaitsForAFifoGroupWhoseHeadIsInFlightAndMovesTheOthersMeanwhile() {
        SimQueue destination = SimQueue.createOn(sim, 1, "destination.fifo");
        List<String> held = numbered("held", 700);
        dead.send("a", held);
        dead.receive(1, 30);
        dead.send("b", List.of("free"));

        start(destination.arn(), 0);
        sim.run(ofSeconds(20));
        sim.restart();
        assertThat(task().status()).isEqualTo(MoveTask.Status.RUNNING);
        assertThat(destination.drain()).containsExactly("free");

        sim.run(ofSeconds(12));
        assertThat(task().status()).isEqualTo(MoveTask.Status.COMPLETED);
        assertThat(destination.drain()).isEqualTo(held);
    }

    @Test
    void aTaskPassesOverAMessageThatWasSentStraightToItsQueueAndSaysSo() {
        dead.send("group", List.of("stray"));
        SimQueue source = deadLetterAllFrom(1);

        start(null, 0);

        assertThat(source.drain()).isEqualTo(texts);
        assertThat(dead.drain()).containsExactly("stray");
        assertThat(task().status()).isEqualTo(MoveTask.Status.FAILED);
        assertThat(task().failure()).isEqualTo("CouldNotDetermineMessageSource");
    }

    @Test
    void aTaskThatFormatOneStoredAsRunningGoesOn() {
        SimQueue source = deadLetterAllFrom(1);
        long number = sim.ask(dead.arn(), state -> state.context().nextNumber());
        byte[] key = StoreKeys.append(
                Kind.MOVE_TASK.key(sim.catalog.queues().get(dead.arn()).id()), number);
        byte[] record = new RecordWriter()
                .number(number)
                .optionalArn(null)
                .number(0)
                .number(sim.clock.wallMillis())
                .number(1205)
                .number(5)
                .choice(MoveTask.Status.RUNNING)
                .optionalText(null)
                .toBytes();
        sim.diskOf(dead.arn()).commit(List.of(new Change(key, record)));

        sim.restart();

        assertThat(source.drain()).isEqualTo(texts);
        assertThat(task().status()).isEqualTo(MoveTask.Status.COMPLETED);
        assertThat(task().moved()).isEqualTo(1205);
    }

    private SimQueue deadLetterAllFrom(int shard) {
        SimQueue source = SimQueue.createOn(sim, shard, "source.fifo").deadLettersTo(dead, 1);
        source.send("group", texts);
        while (source.counts().visible() > 0) {
            source.receive(10, 0);
        }
        return source;
    }

    /** The destination is deleted while the first slice is on its way. */
    private void startTaskThatBounces(Runnable meanwhile) {
        SimQueue destination = SimQueue.createOn(sim, 1, "destination.fifo");
        sim.link.cut = true;
        start(destination.arn(), 0);
        meanwhile.run();
        destination.remove();
        sim.link.cut = false;
        sim.run(ofSeconds(10));
    }

    private MoveTask start(Arn destination, int perSecond) {
        return sim.ask(
                dead.arn(), state -> dead.in(state).moveTasks().start(destination, perSecond, SimQueue.INITIATOR));
    }

    private MoveTask task() {
        return sim.ask(dead.arn(), state -> dead.in(state).moveTasks().newest(1).get(0));
    }
}
