package io.belfry.common.share;

import java.util.HashMap;
import java.util.Map;

/**
 * A fixed amount of something, such as memory, and who holds how much of it. {@link FairShare} decides who gets more.
 * Any thread may use it.
 */
public final class Budget {
    private final long capacity;
    /** Has only the accounts that hold something. */
    private final Map<String, Long> heldByAccount = new HashMap<>();

    private long held;

    public Budget(long capacity) {
        this.capacity = capacity;
    }

    /** A share for one more resource of the account. It needs no closing once it holds nothing. */
    public Share newShare(String account) {
        return new Share(account);
    }

    public long capacity() {
        return capacity;
    }

    public synchronized long held() {
        return held;
    }

    /** What one resource holds. */
    public final class Share {
        private final String account;
        private long own;

        private Share(String account) {
            this.account = account;
        }

        public boolean hasRoomFor(long amount) {
            synchronized (Budget.this) {
                return FairShare.admits(amount, capacity - held, heldByAccount(), own);
            }
        }

        /** What this share and all the others of its account hold. */
        public long heldByAccount() {
            synchronized (Budget.this) {
                return heldByAccount.getOrDefault(account, 0L);
            }
        }

        /** Takes the amount if there is room for it. */
        public boolean tryTake(long amount) {
            synchronized (Budget.this) {
                boolean admitted = hasRoomFor(amount);
                if (admitted) {
                    add(amount);
                }
                return admitted;
            }
        }

        /** Charges what is in use, whether or not there was room for it. A negative amount gives room back. */
        public void add(long amount) {
            synchronized (Budget.this) {
                own += amount;
                held += amount;
                heldByAccount.compute(account, (name, before) -> {
                    long after = before == null ? amount : before + amount;
                    return after == 0 ? null : after;
                });
            }
        }

        public void set(long amount) {
            synchronized (Budget.this) {
                add(amount - own);
            }
        }
    }
}
