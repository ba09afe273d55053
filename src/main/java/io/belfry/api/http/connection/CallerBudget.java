package io.belfry.api.http.connection;

import io.belfry.common.share.FairShare;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A limit that callers share by {@link FairShare}. Every request uses several, on every event loop, so it takes no lock.
 * The price is that threads which ask at the same moment can each be given the last of the room.
 */
final class CallerBudget {
    private final long capacity;
    private final AtomicLong held = new AtomicLong();
    private final Map<String, AtomicLong> heldByGroup = new ConcurrentHashMap<>();
    private final Map<Owner, AtomicLong> heldByOwner = new ConcurrentHashMap<>();

    /** Most requests come from the same owner as the one before, and this spares them two hash look-ups. */
    private volatile @Nullable Counters latest;

    private record Counters(Owner owner, AtomicLong ofGroup, AtomicLong ofOwner) {}

    CallerBudget(long capacity) {
        this.capacity = capacity;
    }

    Charge newCharge(Owner owner) {
        return new Charge(owner);
    }

    boolean isUsedAbove(double fraction) {
        return held.get() > capacity * fraction;
    }

    long heldBy(Owner owner) {
        Counters known = latestIfOf(owner);
        return known != null ? known.ofOwner.get() : valueOf(heldByOwner.get(owner));
    }

    /** Whether the owner is within its share. What it then takes may carry it past, so that any size gets its turn. */
    boolean hasRoom(Owner owner) {
        return hasRoomFor(owner, 0);
    }

    boolean hasRoomFor(Owner owner, long amount) {
        long free = capacity - held.get();
        Counters known = latestIfOf(owner);
        long ofGroup = known != null ? known.ofGroup.get() : valueOf(heldByGroup.get(owner.group()));
        return amount < free && FairShare.admits(amount, free, ofGroup, heldBy(owner));
    }

    /** A charge that begins at this very moment may count towards the total only, until it is given back. */
    void forgetIdleOwners() {
        heldByGroup.values().removeIf(count -> count.get() == 0);
        heldByOwner.values().removeIf(count -> count.get() == 0);
        latest = null;
    }

    private @Nullable Counters latestIfOf(Owner owner) {
        Counters known = latest;
        return known != null && known.owner.equals(owner) ? known : null;
    }

    private Counters countersOf(Owner owner) {
        Counters counters = latestIfOf(owner);
        if (counters == null) {
            counters = new Counters(owner, counterOf(heldByGroup, owner.group()), counterOf(heldByOwner, owner));
            latest = counters;
        }
        return counters;
    }

    private static long valueOf(@Nullable AtomicLong count) {
        return count == null ? 0 : count.get();
    }

    private static <K> AtomicLong counterOf(Map<K, AtomicLong> counters, K key) {
        AtomicLong known = counters.get(key);
        return known != null ? known : counters.computeIfAbsent(key, absent -> new AtomicLong());
    }

    /** What one connection or request holds. One thread at a time uses it. */
    final class Charge {
        private Owner owner;
        private long amount;
        private @Nullable Counters counters;

        private Charge(Owner owner) {
            this.owner = owner;
        }

        Owner owner() {
            return owner;
        }

        long amount() {
            return amount;
        }

        /** Charges the amount, whether or not there is room for it. */
        void set(long next) {
            if (next == amount) {
                return;
            }
            if (amount == 0 || counters == null) {
                counters = countersOf(owner);
            }
            counters.ofGroup.addAndGet(next - amount);
            counters.ofOwner.addAndGet(next - amount);
            held.addAndGet(next - amount);
            amount = next;
        }

        /** As {@link #set}. Returns false if an increase took the owner past its share. */
        boolean setWithinShare(long next) {
            boolean grows = next > amount;
            set(next);
            return !grows || hasRoom(owner);
        }

        void moveTo(Owner next) {
            long moved = amount;
            set(0);
            owner = next;
            set(moved);
        }
    }
}
