package io.belfry.broker.topic;

import io.belfry.broker.state.ShardContext;
import io.belfry.common.share.Budget;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the attempts that a shard has under way, and so its sockets and memory. Two thirds of the room are for
 * subscriptions that have no attempt under way (a <i>first</i> attempt), and the rest is for further ones. Accounts
 * share both parts fairly. An account's failing subscriptions count as a separate account, so that they cannot crowd
 * out its healthy ones.
 */
final class DeliverySlots {
    private static final int MOST_ATTEMPTS = 4096;
    private static final long MOST_BYTES = 48L << 20;

    /** A first attempt of this size need not wait in line behind large ones. */
    private static final int SMALL_BYTES = 8 << 10;

    private final Budget first;
    private final Budget further;
    /** Even an empty attempt is charged this much, which bounds their number. */
    private final long leastCharge;

    /** By owner: the subscriptions that found no room for their first attempt, in the order of asking. */
    private final Map<String, Set<Client>> lines = new LinkedHashMap<>();

    private final Runnable roomFreed;

    /** @param budgetBytes this shard's part of the heap for the bodies of attempts */
    DeliverySlots(ShardContext context, long budgetBytes) {
        long bytes = Math.min(MOST_BYTES, budgetBytes);
        this.first = new Budget(bytes * 2 / 3);
        this.further = new Budget(bytes / 3);
        this.leastCharge = bytes / MOST_ATTEMPTS;
        this.roomFreed = context.oncePerTurn(this::wakeHeadsOfLines);
    }

    /** @param wake makes the subscription ask for a slot again */
    Client newClient(String account, Runnable wake) {
        return new Client(account, wake);
    }

    boolean areFree() {
        return first.held() + further.held() == 0;
    }

    private void wakeHeadsOfLines() {
        for (Set<Client> line : lines.values()) {
            Client head = line.iterator().next();
            if (head.hasRoomForFirst()) {
                head.wake.run();
            }
        }
    }

    /** Room for one attempt. */
    final class Slot {
        private final Budget.Share share;
        private final long charge;

        private Slot(Budget.Share share, long charge) {
            this.share = share;
            this.charge = charge;
        }

        void take() {
            share.add(charge);
        }

        void release() {
            share.add(-charge);
            roomFreed.run();
        }
    }

    /** One subscription's use of the slots. */
    final class Client {
        private final String account;
        private final Runnable wake;
        private String owner;
        private Budget.Share ofFirst;
        private Budget.Share ofFurther;
        private long wanted;
        private boolean refused;

        private Client(String account, Runnable wake) {
            this.account = account;
            this.wake = wake;
            this.owner = account;
            this.ofFirst = first.newShare(owner);
            this.ofFurther = further.newShare(owner);
        }

        /** Attempts that are under way stay charged to the owner that they started under. */
        void setFailing(boolean failing) {
            if (failing == owner.equals(account)) {
                leaveLine();
                owner = failing ? account + " failing" : account;
                ofFirst = first.newShare(owner);
                ofFurther = further.newShare(owner);
            }
        }

        /**
         * Finds room for an attempt, which the caller may then take. A subscription that gets none for its first attempt
         * is woken when its turn has come. Any other is woken by its own attempts as they end.
         *
         * @param weight of the attempt's body
         */
        @Nullable
        Slot find(boolean isFirst, int weight) {
            wanted = Math.max(weight, leastCharge);
            Set<Client> line = lines.get(owner);
            if (isFirst && (line == null || line.iterator().next().equals(this)) && hasRoomForFirst()) {
                leaveLine();
                return new Slot(ofFirst, wanted);
            }
            if ((!isFirst || weight <= SMALL_BYTES) && ofFurther.hasRoomFor(wanted)) {
                leaveLine();
                return new Slot(ofFurther, wanted);
            }
            if (isFirst) {
                lines.computeIfAbsent(owner, none -> new LinkedHashSet<>()).add(this);
                refused = true;
            }
            return null;
        }

        /**
         * Call this after each round of asking. A subscription that no longer asks leaves the line, so it holds up
         * nobody.
         */
        void endRound() {
            if (!refused) {
                leaveLine();
            }
            refused = false;
        }

        /**
         * An owner's only attempt may exceed its share. Otherwise, on a small heap, a large body could never be sent.
         */
        private boolean hasRoomForFirst() {
            return ofFirst.hasRoomFor(wanted) || (ofFirst.heldByAccount() == 0 && first.held() < first.capacity());
        }

        private void leaveLine() {
            Set<Client> line = lines.get(owner);
            if (line != null && line.remove(this)) {
                if (line.isEmpty()) {
                    lines.remove(owner);
                }
                roomFreed.run();
            }
        }
    }
}
