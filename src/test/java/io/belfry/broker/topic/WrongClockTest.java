package io.belfry.broker.topic;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.broker.mobile.PhoneNumber;
import io.belfry.broker.mobile.Sms;
import io.belfry.broker.mobile.SmsApproval;
import io.belfry.broker.state.CheckedClock;
import io.belfry.broker.testing.SimQueue;
import io.belfry.broker.testing.SimTopic;
import io.belfry.broker.testing.Simulation;
import io.belfry.model.Protocol;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Schedules and archives while the wall clock is wrong for a moment, is corrected for good, or skips a long stop. */
class WrongClockTest {
    private static final Duration SETTLED = CheckedClock.PROBATION.plusSeconds(30);

    private final Simulation sim = new Simulation();
    private final SimTopic topic =
            SimTopic.create(sim, "topic").set("Belfry.ArchivePolicy", "{\"MessageRetentionPeriod\":30}");
    private final SimQueue queue = SimQueue.create(sim, "queue");
    private final Instant beginning = now();
    private int replays;

    enum Restart {
        NEVER,
        AS_IT_BEGINS,
        DURING,
        AS_IT_ENDS,
        AFTER
    }

    static Stream<Arguments> spells() {
        return Stream.of(ofDays(1), ofDays(-1), ofDays(400), ofMinutes(-5))
                .flatMap(error -> Stream.of(Restart.values()).map(restart -> Arguments.of(error, restart)));
    }

    @ParameterizedTest
    @MethodSource("spells")
    void aShortSpellMovesNoScheduledMessage(Duration error, Restart restart) {
        topic.subscribe(queue, Map.of());
        topic.publishAfter("delay", ofMinutes(30));
        topic.publishAt("time", beginning.plus(ofMinutes(30)));

        spell(error, restart, () -> {
            topic.publishAfter("delay in the spell", ofMinutes(30));
            topic.publishAt("time in the spell", beginning.plus(ofMinutes(30)));
        });

        sim.run(ofMinutes(30).minusSeconds(12));
        assertThat(queue.drain()).isEmpty();
        sim.run(ofSeconds(1));
        assertThat(queue.drain()).containsExactlyInAnyOrder("delay", "time", "delay in the spell", "time in the spell");
    }

    @ParameterizedTest
    @MethodSource("spells")
    void aReplayFindsMessagesAtTheirTrueTimesAfterAShortSpell(Duration error, Restart restart) {
        topic.publish("before");
        sim.run(ofSeconds(10));
        spell(error, restart, () -> topic.publish("during"));
        topic.publish("after");
        sim.run(ofSeconds(10));
        topic.publish("last");
        sim.run(ofSeconds(1));

        assertThat(replayed(beginning, now())).containsExactly("before", "during", "after", "last");
        assertThat(replayed(beginning.plusSeconds(5), beginning.plusSeconds(15)))
                .containsExactly("during");
        assertThat(replayed(beginning.plusSeconds(15), beginning.plusSeconds(25)))
                .containsExactly("after");
        assertThat(replayed(beginning.plusSeconds(25), null)).containsExactly("last");
    }

    @Test
    void aShortSpellDoesNotEndAReplayThatAwaitsItsEndingPoint() {
        topic.subscribe(queue, Map.of("ReplayPolicy", ReplayTest.replay(beginning, beginning.plusSeconds(60))));
        spell(ofDays(1), Restart.NEVER, () -> {});
        topic.publish("in time");
        sim.run(ofSeconds(1));

        assertThat(queue.drain()).containsExactly("in time");
    }

    @Test
    void aShortSpellGivesNoNewMonthOfSmsSpending() {
        assertThat(smsForADollar()).isNotInstanceOf(SmsApproval.Refused.class);

        spell(ofDays(40), Restart.DURING, () -> assertThat(smsForADollar()).isInstanceOf(SmsApproval.Refused.class));

        assertThat(smsForADollar()).isInstanceOf(SmsApproval.Refused.class);
        sim.run(ofDays(31));
        assertThat(smsForADollar()).isNotInstanceOf(SmsApproval.Refused.class);
    }

    @Test
    void aShortSpellAgesNeitherADeliveryNorAConfirmation() {
        List<Attempt> attempts = new ArrayList<>();
        sim.dispatcher = attempts::add;

        spell(ofDays(3), Restart.NEVER, () -> topic.request(new Endpoint(Protocol.HTTP, "http://a.invalid"), Map.of()));
        spell(
                ofDays(-3),
                Restart.NEVER,
                () -> topic.request(new Endpoint(Protocol.HTTP, "http://b.invalid"), Map.of()));

        assertThat(attempts.get(0).reachedMillis()).isEqualTo(beginning.toEpochMilli());
        assertThat(attempts.get(1).body().publication().timestampMillis())
                .isEqualTo(beginning.plusSeconds(11).toEpochMilli());
    }

    @Test
    void aCorrectionForwardsMovesTimesOfDayButNoDelay() {
        topic.subscribe(queue, Map.of());
        topic.publishAfter("delay", ofHours(1));
        topic.publishAt("time", beginning.plus(ofHours(12)));
        sim.clock.shiftWall(ofDays(1));

        // Restarts do not start the probation again.
        for (int minute = 0; minute < 11; minute++) {
            sim.run(ofMinutes(1));
            sim.restart();
        }

        assertThat(queue.drain()).containsExactly("time");
        sim.run(ofMinutes(49));
        assertThat(queue.drain()).containsExactly("delay");
    }

    @Test
    void aCorrectionBackwardsHoldsTimesOfDayAtOnceButNoDelay() {
        topic.subscribe(queue, Map.of());
        topic.publishAfter("delay", ofMinutes(20));
        topic.publishAt("time", beginning.plus(ofMinutes(1)));
        sim.clock.shiftWall(ofHours(-1));

        sim.run(ofMinutes(60));
        assertThat(queue.drain()).containsExactly("delay");
        sim.run(ofMinutes(1));
        assertThat(queue.drain()).containsExactly("time");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, -1})
    void aReplayFollowsACorrectionFromItsFirstMoment(int days) {
        topic.publish("old clock");
        sim.run(ofSeconds(10));
        sim.clock.shiftWall(ofDays(days));
        Instant corrected = now();
        topic.publish("on probation");
        sim.run(ofSeconds(1));
        assertThat(replayed(corrected, now())).containsExactly("on probation");

        sim.run(SETTLED);
        topic.publish("believed");
        sim.restart();

        assertThat(replayed(corrected, now())).containsExactly("on probation", "believed");
        assertThat(replayed(beginning, beginning.plusSeconds(60))).containsExactly("old clock");
        assertThat(replayed(Instant.EPOCH, null)).containsExactly("old clock", "on probation", "believed");
    }

    @Test
    void aLongStopCountsOnceItIsBelievedAndOnlyForWhatCameBeforeIt() {
        topic.subscribe(queue, Map.of());
        topic.publishAfter("delay", ofDays(2));
        topic.publishAt("time", beginning.plus(ofDays(2)));
        sim.restartAfter(() -> sim.clock.pass(ofDays(3).toMillis()));
        topic.publishAfter("new delay", ofHours(1));

        sim.run(SETTLED);
        assertThat(queue.drain()).containsExactlyInAnyOrder("delay", "time");
        sim.run(ofHours(1).minus(SETTLED));
        assertThat(queue.drain()).containsExactly("new delay");
    }

    @Test
    void theLastMessageBeforeALongStopKeepsItsTime() {
        topic.publish("before");
        sim.restartAfter(() -> sim.clock.pass(ofDays(1).toMillis()));
        Instant resumed = now();
        topic.publish("after");
        sim.run(SETTLED);

        assertThat(replayed(beginning, beginning.plusSeconds(60))).containsExactly("before");
        assertThat(replayed(resumed, now())).containsExactly("after");
    }

    @Test
    void aShortStopCountsAtOnce() {
        topic.subscribe(queue, Map.of());
        topic.publishAfter("delay", ofMinutes(2));
        topic.publishAt("time", beginning.plus(ofMinutes(2)));

        sim.restartAfter(() -> sim.clock.pass(ofMinutes(3).toMillis()));

        assertThat(queue.drain()).containsExactlyInAnyOrder("delay", "time");
    }

    @Test
    void deletingATopicRemovesItsDelayedMessages() {
        topic.set("Belfry.ArchivePolicy", "{}").publishAfter("delay", ofDays(1));

        topic.remove();

        sim.assertNoMessageIsStored();
    }

    /** The clock is wrong for 11 seconds. */
    private void spell(Duration error, Restart restart, Runnable atItsStart) {
        shift(error, restart == Restart.AS_IT_BEGINS);
        atItsStart.run();
        sim.run(ofSeconds(5));
        if (restart == Restart.DURING) {
            sim.restart();
        }
        sim.run(ofSeconds(6));
        shift(error.negated(), restart == Restart.AS_IT_ENDS);
        if (restart == Restart.AFTER) {
            sim.tell(topic.arn(), state -> {});
            sim.restart();
        }
    }

    private void shift(Duration by, boolean whileStopped) {
        if (whileStopped) {
            // A stop that the wall clock cannot measure is not counted, so this one starts at a commit.
            topic.set("DisplayName", "stopping");
            sim.restartAfter(() -> sim.clock.shiftWall(by));
        } else {
            sim.clock.shiftWall(by);
        }
    }

    private SmsApproval smsForADollar() {
        return sim.ask(topic.arn(), state -> {
            Sms sms = state.mobile().sms(topic.arn());
            sms.configure(Map.of("MonthlySpendLimit", "1"));
            return sms.approve(new PhoneNumber("+12025550100"), new UUID(0, 0), 1_000_000, false);
        });
    }

    private List<String> replayed(Instant start, Instant end) {
        SimQueue target = SimQueue.create(sim, "replay" + replays++);
        UUID id = topic.subscribe(target, Map.of("ReplayPolicy", ReplayTest.replay(start, end)));
        List<String> texts = target.drain();
        topic.unsubscribe(id, SimQueue.OWNER.account());
        return texts;
    }

    private Instant now() {
        return Instant.ofEpochMilli(sim.clock.wallMillis());
    }
}
