package io.belfry.broker.state;

import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;

/** A shard's deadlines, in its steady time. An idle queue or subscription costs nothing here. */
public final class Timers {
    public static final long NEVER = Long.MAX_VALUE;

    private final NavigableSet<Timer> scheduled = new TreeSet<>();
    private long created;

    /** Runs its action once, at the earliest time that was asked for. The action must schedule its next run itself. */
    public final class Timer implements Comparable<Timer> {
        private final long order = created++;
        private final Runnable action;
        private long dueAt = NEVER;

        private Timer(Runnable action) {
            this.action = action;
        }

        public void noLaterThan(long time) {
            if (time < dueAt) {
                cancel();
                dueAt = time;
                scheduled.add(this);
            }
        }

        public void cancel() {
            if (dueAt != NEVER) {
                scheduled.remove(this);
                dueAt = NEVER;
            }
        }

        @Override
        public int compareTo(Timer other) {
            return dueAt != other.dueAt ? Long.compare(dueAt, other.dueAt) : Long.compare(order, other.order);
        }
    }

    public Timer create(Runnable action) {
        return new Timer(action);
    }

    long nextDueAt() {
        return scheduled.isEmpty() ? NEVER : scheduled.first().dueAt;
    }

    /** Runs the due timers while the turn has room. A timer that its action sets to now again runs in the next turn. */
    void runDue(long now, BooleanSupplier hasRoom) {
        if (nextDueAt() > now) {
            return;
        }
        List<Timer> due = scheduled.stream()
                .takeWhile(timer -> timer.dueAt <= now)
                .limit(ShardContext.SLICE)
                .toList();
        for (Timer timer : due) {
            if (timer.dueAt <= now && hasRoom.getAsBoolean()) {
                timer.cancel();
                timer.action.run();
            }
        }
    }
}
