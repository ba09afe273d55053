package io.belfry.broker.state;

import io.belfry.storage.Kind;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import io.belfry.storage.Transaction;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The time of day, for decisions that cannot be taken back. It checks the wall clock against the monotonic one, and
 * believes a jump only once it has lasted. A long stop of the server looks like a jump, and is treated as one.
 *
 * <p>It is built on <i>running time</i>, which starts as the wall time and never jumps. The time of day is the running
 * time plus an offset, and each jump that is believed gives a new offset.
 */
public final class CheckedClock {
    /** How long a jump has to last. */
    public static final Duration PROBATION = Duration.ofMinutes(10);

    /** A stop of up to this long is believed at once. It is above the time that an idle shard goes without a commit. */
    private static final long SHORT_STOP_MILLIS = Duration.ofMinutes(15).toMillis();

    /** A difference of up to this much is drift, and is followed at once. */
    private static final long DRIFT_MILLIS = 1000;

    /** A request's timestamp that is older than this when it reaches the shard was taken before a jump. */
    private static final long OLDEST_TIMESTAMP_MILLIS = 5000;

    /** Far beyond any date, and small enough to add an offset to. */
    private static final long END_OF_TIME = Long.MAX_VALUE / 4;

    private static final int MAX_PERIODS = 1000;
    private static final Logger LOG = LoggerFactory.getLogger(CheckedClock.class);

    private final SteadyTime time;

    /** Oldest first, and never empty. The first also covers all that came before it. */
    private final List<Period> periods = new ArrayList<>();

    private long running;
    private long steadyAtLastTick;
    private long believedDowntime;
    private @Nullable Jump jump;
    private boolean changed;

    /** From this running time on, the time of day had this offset. */
    private record Period(long from, long offset) {}

    /**
     * A difference from the wall clock that is not yet believed.
     *
     * @param began the first running time after the clocks parted
     * @param unchangedSince the running time since which the difference has had this size
     * @param downtime how much of it arose while the server was stopped
     */
    private record Jump(long began, long size, long unchangedSince, long downtime) {}

    /** Running times, with both ends included. */
    public record Span(long from, long to) {}

    /** @param storedWall what the wall clock showed at the shard's last commit */
    CheckedClock(SteadyTime time, byte @Nullable [] stored, long storedWall) {
        this.time = time;
        if (stored == null) {
            periods.add(new Period(0, 0));
        } else {
            read(new RecordReader(stored));
        }
        long storedJump = jump == null ? 0 : jump.size;
        running = storedWall - storedJump - offset();
        steadyAtLastTick = time.now();

        // A jump that was under way at the stop may have lasted, or may have ended since.
        long stop = time.wall() - storedWall;
        long shortStop = LongStream.of(stop, stop + storedJump)
                .filter(millis -> millis >= -DRIFT_MILLIS && millis <= SHORT_STOP_MILLIS)
                .min()
                .orElse(Long.MIN_VALUE);
        if (shortStop != Long.MIN_VALUE) {
            running += shortStop;
        } else {
            doubt(time.wall() - believed(), Math.max(0, stop));
        }
        tick();
    }

    public long running() {
        return running;
    }

    /** The running time at which a request got this timestamp from the wall clock, a moment ago. */
    public long runningAt(long timestampMillis) {
        long stampedAt = running - Math.max(0, Math.min(time.wall() - timestampMillis, OLDEST_TIMESTAMP_MILLIS));
        return jump == null ? stampedAt : Math.max(stampedAt, jump.began);
    }

    /** For measuring a long delay: the running time, plus the long stops that have been believed. */
    public long elapsed() {
        return running + believedDowntime;
    }

    /** Whether {@link #elapsed} may yet leap ahead, for a stop that is already over. */
    public boolean hasUnbelievedStop() {
        return jump != null && jump.downtime > 0;
    }

    /** The time of day. It is the wall time unless a jump is on probation. */
    public long believed() {
        return running + offset();
    }

    /** A time of day that has been reached, whether or not the wall clock is right. */
    public long earliest() {
        return Math.min(believed(), time.wall());
    }

    /** A time of day that has not been passed, whether or not the wall clock is right. */
    public long latest() {
        return Math.max(believed(), time.wall());
    }

    /**
     * When the time of day was between these two, in order of the spans' starts. While a jump is on probation, the
     * time since it began counts by either clock, so spans can overlap.
     */
    public List<Span> spansOf(long sinceMillis, long untilMillis) {
        Span asked = new Span(Math.max(sinceMillis, -END_OF_TIME), Math.min(untilMillis, END_OF_TIME));
        List<Span> spans = new ArrayList<>();
        for (int i = 0; i < periods.size(); i++) {
            long from = i == 0 ? 0 : periods.get(i).from;
            long to = i + 1 == periods.size() ? END_OF_TIME : periods.get(i + 1).from - 1;
            spans.add(within(asked, periods.get(i).offset, from, to));
        }
        if (jump != null) {
            spans.add(within(asked, time.wall() - running, jump.began, END_OF_TIME));
        }
        spans.removeIf(span -> span.from > span.to);
        spans.sort(Comparator.comparingLong(Span::from));
        return spans;
    }

    /** To be called after each tick of the steady time. */
    void tick() {
        running += time.now() - steadyAtLastTick;
        steadyAtLastTick = time.now();
        long difference = time.wall() - believed();
        if (Math.abs(difference) <= DRIFT_MILLIS) {
            running += difference;
            changed |= jump != null;
            jump = null;
        } else if (jump == null || Math.abs(difference - jump.size) > DRIFT_MILLIS) {
            doubt(difference, 0);
        } else if (running - jump.unchangedSince >= PROBATION.toMillis()) {
            believe(jump, difference);
        }
    }

    /** The shard must store the wall time in the same commit, since the running time is worked out from both. */
    void saveIfChanged(Transaction transaction) {
        if (!changed) {
            return;
        }
        changed = false;
        RecordWriter out = new RecordWriter().number(believedDowntime).number(periods.size());
        periods.forEach(period -> out.number(period.from).number(period.offset));
        out.flag(jump != null);
        if (jump != null) {
            out.number(jump.began).number(jump.size).number(jump.unchangedSince).number(jump.downtime);
        }
        transaction.put(Kind.CLOCK.prefix(), out.toBytes());
    }

    private void read(RecordReader in) {
        believedDowntime = in.number();
        for (int left = in.integer(); left > 0; left--) {
            periods.add(new Period(in.number(), in.number()));
        }
        jump = in.flag() ? new Jump(in.number(), in.number(), in.number(), in.number()) : null;
    }

    private void doubt(long size, long downtime) {
        if (jump == null) {
            LOG.info(
                    "The clock is {} s {} than expected, after a long stop or because it was set. Scheduled messages follow it once that has lasted {} minutes.",
                    Math.abs(size) / 1000,
                    size > 0 ? "later" : "earlier",
                    PROBATION.toMinutes());
        }
        // The present millisecond may have messages from before the jump, such as the last ones before a stop.
        jump = jump == null
                ? new Jump(running + 1, size, running, downtime)
                : new Jump(jump.began, size, running, jump.downtime + downtime);
        changed = true;
    }

    private void believe(Jump lasting, long size) {
        periods.add(new Period(lasting.began, offset() + size));
        if (periods.size() > MAX_PERIODS) {
            periods.remove(0);
        }
        believedDowntime += Math.max(0, Math.min(size, lasting.downtime));
        jump = null;
        changed = true;
    }

    private long offset() {
        return periods.get(periods.size() - 1).offset;
    }

    private static Span within(Span timesOfDay, long offset, long from, long to) {
        return new Span(Math.max(from, timesOfDay.from - offset), Math.min(to, timesOfDay.to - offset));
    }
}
