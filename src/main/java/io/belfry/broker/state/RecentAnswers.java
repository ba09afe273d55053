package io.belfry.broker.state;

import static java.util.Objects.requireNonNull;

import io.belfry.common.crypto.Sealer;
import io.belfry.model.Accepted;
import io.belfry.storage.Kind;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import io.belfry.storage.Transaction;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Remembers for five minutes the answer to a call with a given id. FIFO deduplication and receive attempt ids use it.
 * Five minutes of ids can outgrow memory, so they are stored, grouped by period. A whole period is deleted at once.
 */
public final class RecentAnswers {
    private static final long WINDOW_MILLIS = Duration.ofMinutes(5).toMillis();

    private final Transaction transaction;
    private final SteadyTime time;
    private final Reaper reaper;
    private final RecentAnswerKeys storeKeys;
    private final Timers.Timer timer;
    /** The periods that have records and are not yet discarded. */
    private final NavigableSet<Long> periods;
    /**
     * Nearly every id is new, and the filter says so without a read. A period that began before a restart has no
     * filter.
     */
    private final Map<Long, BloomFilter> filters = new HashMap<>();

    private final int filterBytes;

    /**
     * @param generation the generation of the queue or topic
     * @param scope separates ids that may be equal, such as those of different groups
     */
    public record Id(long generation, String scope, String id) {}

    RecentAnswers(
            Transaction transaction, SteadyTime time, Timers timers, Reaper reaper, Sealer sealer, int filterBytes) {
        this.storeKeys = new RecentAnswerKeys(sealer);
        this.filterBytes = filterBytes;
        this.transaction = transaction;
        this.time = time;
        this.reaper = reaper;
        this.periods = new TreeSet<>(transaction.generationsOf(Kind.RECENT));
        this.timer = timers.create(this::forgetOldPeriods);
        timer.noLaterThan(0);
    }

    /**
     * The topic that sent a message, and when, in that topic's steady time. A copy can be delayed on its way, so two
     * that arrive together may have been published more than five minutes apart.
     */
    public record Departure(int topic, long time) {}

    /** The answer that an earlier message with this id got. If there is none, the given one is remembered. */
    public Accepted deduplicate(Id id, Accepted answer, @Nullable Departure departure) {
        byte[] name = storeKeys.nameOf(id);
        RecordReader earlier = find(name);
        if (earlier != null) {
            Accepted first = new Accepted(earlier.uuid(), earlier.number());
            boolean farApart = departure != null
                    && earlier.flag()
                    && earlier.integer() == departure.topic
                    && departure.time - earlier.number() >= WINDOW_MILLIS;
            if (!farApart) {
                return first;
            }
        }
        remember(name, out -> {
            out.uuid(answer.messageId()).number(answer.sequenceNumber()).flag(departure != null);
            if (departure != null) {
                out.number(departure.topic).number(departure.time);
            }
        });
        return answer;
    }

    public @Nullable RecordReader find(Id id) {
        return find(storeKeys.nameOf(id));
    }

    public void remember(Id id, Consumer<RecordWriter> answer) {
        remember(storeKeys.nameOf(id), answer);
    }

    private @Nullable RecordReader find(byte[] name) {
        long current = time.now() / WINDOW_MILLIS;
        for (long period = current; period >= current - 1; period--) {
            byte[] stored = periods.contains(period) ? read(period, RecentAnswerKeys.key(period, name)) : null;
            if (stored != null) {
                RecordReader in = new RecordReader(stored);
                return time.now() - in.number() < WINDOW_MILLIS ? in : null;
            }
        }
        return null;
    }

    private void remember(byte[] name, Consumer<RecordWriter> answer) {
        long period = time.now() / WINDOW_MILLIS;
        RecordWriter out = new RecordWriter().number(time.now());
        answer.accept(out);
        byte[] key = RecentAnswerKeys.key(period, name);
        transaction.put(key, out.toBytes());
        if (periods.add(period)) {
            filters.put(period, new BloomFilter(filterBytes));
            timer.noLaterThan(expiresAt(period));
        }
        BloomFilter filter = filters.get(period);
        if (filter != null) {
            filter.add(key);
        }
    }

    private byte @Nullable [] read(long period, byte[] key) {
        BloomFilter filter = filters.get(period);
        return filter == null || filter.mayContain(key) ? transaction.get(key) : null;
    }

    private void forgetOldPeriods() {
        while (!periods.isEmpty() && expiresAt(periods.first()) <= time.now()) {
            Long period = requireNonNull(periods.pollFirst());
            filters.remove(period);
            reaper.discard(Kind.RECENT.key(period));
        }
        if (!periods.isEmpty()) {
            timer.noLaterThan(expiresAt(periods.first()));
        }
    }

    private static long expiresAt(long period) {
        return (period + 2) * WINDOW_MILLIS;
    }
}
