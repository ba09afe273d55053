package io.belfry.common.share;

import io.belfry.model.Arn;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** How much of something each queue or topic holds, and each account. Any thread may use it, and reading takes no lock. */
public final class Holdings {
    private final Map<Arn, Long> byResource = new ConcurrentHashMap<>();
    private final Map<String, Long> byAccount = new ConcurrentHashMap<>();
    private final AtomicLong total = new AtomicLong();

    private volatile @Nullable Holdings whole;

    /** From now on, whatever is added here is added there too. */
    public void makePartOf(Holdings larger) {
        whole = larger;
    }

    /** A negative amount gives room back. */
    public void add(Arn resource, long amount) {
        if (amount != 0) {
            byResource.merge(resource, amount, Holdings::sumOrNothing);
            byAccount.merge(resource.account(), amount, Holdings::sumOrNothing);
            total.addAndGet(amount);
            Holdings larger = whole;
            if (larger != null) {
                larger.add(resource, amount);
            }
        }
    }

    public long total() {
        return total.get();
    }

    public long of(Arn resource) {
        return byResource.getOrDefault(resource, 0L);
    }

    public long ofAccount(String account) {
        return byAccount.getOrDefault(account, 0L);
    }

    /** A live view, with only the resources that hold something. */
    public Map<Arn, Long> byResource() {
        return Collections.unmodifiableMap(byResource);
    }

    /** Whether there is so much room that even an owner of all that is held would be within its share. */
    public boolean isPlentiful(long free) {
        long held = total();
        return FairShare.admits(0, free, held, held);
    }

    public boolean isOverShare(Arn resource, long free) {
        return !FairShare.admits(0, free, ofAccount(resource.account()), of(resource));
    }

    private static @Nullable Long sumOrNothing(Long before, Long amount) {
        return before + amount == 0 ? null : before + amount;
    }
}
