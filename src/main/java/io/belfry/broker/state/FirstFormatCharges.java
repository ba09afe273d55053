package io.belfry.broker.state;

import static java.util.Objects.requireNonNullElse;

import io.belfry.common.meter.Meters;
import io.belfry.storage.BodyId;
import io.belfry.storage.Kind;
import io.belfry.storage.RecordReader;
import io.belfry.storage.Row;
import io.belfry.storage.StoreKeys;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Estimates what holders are charged for the bodies that format 1 stored, whose ids give no size. It counts their
 * records in the background and measures a sample. The estimates are not stored. It counts again from time to time
 * until no such body is left, so no error lasts.
 */
public final class FirstFormatCharges {
    private static final List<Kind> KINDS =
            List.of(Kind.ENTRY, Kind.DELAYED, Kind.DELIVERY, Kind.REDRIVEN, Kind.KEPT, Kind.SCHEDULED, Kind.ARCHIVED);
    private static final int SAMPLES_PER_SLICE = 8;
    private static final long SLICE_PAUSE_MILLIS = 10;
    private static final long LEAST_PASS_PAUSE_MILLIS = 60_000;
    private static final int PAUSE_PER_PASS_TIME = 20;

    private final ShardContext context;
    private final Meters meters;
    private final Supplier<Stream<Holder>> allHolders;
    private final Timers.Timer timer;

    // All three maps are keyed by generation.
    private Map<Long, Holder> holders = Map.of();
    private Map<Long, Estimate> shown = new HashMap<>();
    private Map<Long, Estimate> counting = new HashMap<>();

    private final Deque<Kind> kindsLeft = new ArrayDeque<>();
    private byte @Nullable [] cursor;
    private long passStartedAt;

    private static final class Estimate {
        final Holder holder;
        long records;
        long samples;
        long sampledBytes;

        Estimate(Holder holder) {
            this.holder = holder;
        }

        long bytes() {
            return records * (Charges.RECORD_BYTES + sampledBytes / Math.max(1, samples));
        }
    }

    public FirstFormatCharges(ShardContext context, Meters meters, Supplier<Stream<Holder>> allHolders) {
        this.context = context;
        this.meters = meters;
        this.allHolders = allHolders;
        this.timer = context.timers().create(this::work);
        if (hasBodies()) {
            context.bodies().onUnsizedChange(this::follow);
            timer.noLaterThan(context.now());
        }
    }

    /** Takes the estimates out of the server's totals. */
    public void withdraw() {
        shown.values().forEach(estimate -> show(estimate.holder, -estimate.bytes()));
        shown.clear();
    }

    private boolean hasBodies() {
        return !context.transaction()
                .scan(Kind.BODY.prefix(), Kind.BODY.key(BodyId.of(0, 0)), 1)
                .isEmpty();
    }

    /** Keeps the estimates current between passes, so that a purge or a drain shows at once. */
    private void follow(long generation, int change) {
        Estimate unfinished = counting.get(generation);
        if (unfinished != null) {
            unfinished.records = Math.max(0, unfinished.records + change);
        }
        Estimate estimate = shown.get(generation);
        if (estimate != null) {
            long before = estimate.bytes();
            estimate.records = Math.max(0, estimate.records + change);
            show(estimate.holder, estimate.bytes() - before);
        }
    }

    private void work() {
        if (kindsLeft.isEmpty()) {
            if (!hasBodies()) {
                withdraw();
                return;
            }
            holders = allHolders
                    .get()
                    .collect(Collectors.toMap(Holder::generation, holder -> holder, (one, same) -> one));
            kindsLeft.addAll(KINDS);
            passStartedAt = context.now();
        }
        cursor = countSlice(kindsLeft.element());
        if (cursor == null) {
            kindsLeft.remove();
        }
        if (kindsLeft.isEmpty()) {
            finishPass();
        } else {
            timer.noLaterThan(context.now() + SLICE_PAUSE_MILLIS);
        }
    }

    /** Counts some records of one range. Returns the key to go on from, or null at the end of the kind. */
    private byte @Nullable [] countSlice(Kind kind) {
        List<Row> rows = context.transaction()
                .scan(requireNonNullElse(cursor, kind.prefix()), StoreKeys.endOf(kind.prefix()), ShardContext.SLICE);
        if (rows.isEmpty()) {
            return null;
        }
        long generation = StoreKeys.generationOf(rows.get(0).key());
        Holder holder = holders.get(generation);
        if (holder == null) {
            return kind.key(generation + 1);
        }
        List<Row> ofRange = rows.stream()
                .filter(row -> StoreKeys.generationOf(row.key()) == generation)
                .toList();
        List<Long> bodyIds = ofRange.stream()
                .map(row -> new RecordReader(row.value()).number())
                .filter(id -> !BodyId.hasSize(id))
                .toList();
        Estimate estimate = counting.computeIfAbsent(generation, absent -> new Estimate(holder));
        estimate.records += bodyIds.size();
        for (int i = 0; i < bodyIds.size(); i += 1 + bodyIds.size() / SAMPLES_PER_SLICE) {
            estimate.samples++;
            estimate.sampledBytes += partOfOneHolder(bodyIds.get(i));
        }
        return StoreKeys.after(ofRange.get(ofRange.size() - 1).key());
    }

    /** Those who hold a body split its size, so that it is still charged once. */
    private long partOfOneHolder(long bodyId) {
        byte[] count = context.transaction().get(Kind.BODY_HOLDERS.key(bodyId));
        return context.bodies().get(bodyId).weight() / (count == null ? 1 : new RecordReader(count).number());
    }

    private void finishPass() {
        withdraw();
        shown = counting;
        counting = new HashMap<>();
        holders = Map.of();
        shown.values().forEach(estimate -> show(estimate.holder, estimate.bytes()));
        long took = context.now() - passStartedAt;
        timer.noLaterThan(context.now() + Math.max(LEAST_PASS_PAUSE_MILLIS, PAUSE_PER_PASS_TIME * took));
    }

    private void show(Holder holder, long change) {
        meters.storedBytes().add(holder.owner(), change);
        meters.keptCharges().add(holder.owner(), holder.kept() ? change : 0);
    }
}
