package io.belfry.broker.shard;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.broker.queue.QueueCounts;
import io.belfry.broker.testing.Answer;
import io.belfry.broker.testing.Disk;
import io.belfry.broker.testing.SimQueue;
import io.belfry.broker.testing.SimTopic;
import io.belfry.broker.testing.Simulation;
import io.belfry.model.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CommitTest {
    private final Simulation sim = new Simulation(1, 2);
    private final SimTopic topic = SimTopic.create(sim, "topic");
    private final int home = sim.catalog.shardOf(topic.arn());
    private final Disk disk = sim.disks.get(home);
    private final SimQueue queue = SimQueue.createOn(sim, home, "queue.fifo");
    private final SimQueue doomed = SimQueue.createOn(sim, home, "doomed");
    private final List<Answer<?>> answers = new ArrayList<>();

    /** One turn's worth of everything that can leave a shard. */
    @BeforeEach
    void submitWork() {
        topic.subscribe("http://hook", Map.of());
        topic.subscribe(SimQueue.createOn(sim, 1 - home, "far"), Map.of());
        answers.add(queue.poll(20));
        sim.settle();
        answers.add(sim.begin(queue.arn(), state -> queue.send(state, "original", "group", "id", null)));
        answers.add(sim.begin(queue.arn(), state -> queue.send(state, "duplicate", "group", "id", null)));
        answers.add(sim.begin(topic.arn(), topic.prepare("published")));
        answers.add(sim.begin(doomed.arn(), state -> {
            state.queues().delete(doomed.arn());
            return true;
        }));
        answers.add(sim.begin(doomed.arn(), doomed::in));
    }

    @Test
    void nothingLeavesBeforeItsCommit() {
        disk.beforeCommit = () -> {
            assertThat(answers).noneMatch(answer -> answer.arrived);
            assertNoEffectIsVisible();
            disk.beforeCommit = () -> {};
        };
        sim.settle();

        assertThat(answers).allMatch(answer -> answer.arrived);
        assertThat(answers.get(2).get()).isEqualTo(answers.get(1).get());
        assertThat(answers.get(5).error.code()).isEqualTo(ErrorCode.QUEUE_DOES_NOT_EXIST);
        assertThat(sim.endpoints.deliveredTo("http://hook")).containsExactly("published");
        assertThat(sim.link.batchesSent).isOne();
        assertThat(sim.catalog.queues().get(doomed.arn())).isNull();
    }

    @ParameterizedTest
    @EnumSource
    void aFailedCommitRefusesEveryoneAndTheReloadFollowsTheStore(Disk.Failure failure) {
        disk.failNextCommit = failure;
        sim.turn();
        assertThat(answers).allMatch(answer -> answer.error.code() == ErrorCode.SERVICE_UNAVAILABLE);
        assertNoEffectIsVisible();

        sim.run(ofSeconds(1));
        int applied = failure == Disk.Failure.APPLIED ? 1 : 0;
        assertThat(queue.counts()).isEqualTo(new QueueCounts(0, applied, 0));
        assertThat(sim.endpoints.deliveredTo("http://hook")).hasSize(applied);
        assertThat(sim.link.batchesSent).isEqualTo(applied);
        assertThat(sim.catalog.queues().get(doomed.arn()) == null).isEqualTo(applied == 1);
    }

    @Test
    void aShardThatFailsAgainRefusesCallsUntilItsNextReload() {
        for (int i = 0; i < 2; i++) {
            disk.failNextCommit = Disk.Failure.LOST;
            sim.begin(queue.arn(), state -> queue.send(state, "lost", "group", "id", null));
            sim.turn();
        }
        assertThatThrownBy(queue::counts).hasMessageContaining("Try again");
        sim.run(ofSeconds(1));
        assertThat(queue.counts()).isEqualTo(new QueueCounts(0, 0, 0));
    }

    private void assertNoEffectIsVisible() {
        assertThat(sim.endpoints.callsTo("http://hook")).isEmpty();
        assertThat(sim.link.batchesSent).isZero();
        assertThat(sim.catalog.queues().get(doomed.arn())).isNotNull();
    }
}
