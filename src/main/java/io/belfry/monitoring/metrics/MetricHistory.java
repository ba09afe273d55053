package io.belfry.monitoring.metrics;

import io.belfry.broker.shard.Shards;
import io.belfry.broker.state.Scan;
import io.belfry.model.Arn;
import io.belfry.model.Clock;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.function.Predicate;

/** The stored points of every metric. Its methods wait for the shard, so no event loop may call them. */
public final class MetricHistory {
    /** A seek takes about as long as this many rows. */
    private static final int SEEK_COST = 20;

    private static final int ROWS_PER_TURN = 1000;

    private final FirstShard<MetricRecords> store;
    private final Clock clock;
    private final Sampler sampler;
    private final List<ResourceSample> unsaved = new ArrayList<>();
    /** Seeks start here, so that they do not wade through what has been deleted. */
    private final Map<Tier, Long> oldestSegments = new EnumMap<>(Tier.class);

    /** @param period in seconds */
    public record Request(Series series, int period, TimeRange window) {}

    private record Fetched(Reading reading, List<MetricRecords.Point> points) {}

    public MetricHistory(Shards shards, Clock clock) {
        this.store = new FirstShard<>(shards, MetricRecords::new);
        this.clock = clock;
        this.sampler = new Sampler(shards.catalog().meters(), unsaved::add);
    }

    /** Stores what the meters have counted since the last time, as having happened at this time. */
    public synchronized void record(long time) {
        // While the store fails, counts wait in the meters, where they take no more room.
        save();
        sampler.sampleAll(time, clock.wallMillis());
        save();
    }

    /** Makes what the meters have counted so far count as recorded. */
    public synchronized void skipToNow() {
        sampler.sampleAll(clock.wallMillis(), clock.wallMillis());
        unsaved.clear();
    }

    /** For each request, the periods that have data, up to this very moment. */
    public List<NavigableMap<Long, Tally>> read(List<Request> requests) {
        synchronized (this) {
            save();
            requests.forEach(request -> sampler.sample(request.series.resource(), clock.wallMillis()));
            save();
        }
        return fetch(requests).stream().map(Reading::periods).toList();
    }

    /** As {@link #read}, but of what has been recorded, and with zeros for a queue that was lately in use. */
    public List<NavigableMap<Long, Tally>> readForAlarms(List<Request> requests) {
        List<NavigableMap<Long, Tally>> all = new ArrayList<>();
        for (Reading reading : fetch(requests)) {
            NavigableMap<Long, Tally> periods = reading.periods();
            synchronized (this) {
                Tracker<?> tracker = sampler.ofQueue(reading.series().resource());
                if (tracker != null) {
                    reading.fill(periods, tracker);
                }
            }
            all.add(periods);
        }
        return all;
    }

    /** Visits the resources that have reported since a time, in order of ARN, for as long as the visitor says true. */
    public void resources(String from, String before, long since, Predicate<Arn> visitor) {
        if (from.compareTo(before) < 0) {
            store.walk(
                    (records, rest) -> records.resources(from, before, rest),
                    entries -> entries.stream()
                            .allMatch(entry -> entry.lastSampleMillis() < Tier.MINUTES.floor(since)
                                    || visitor.test(entry.resource())));
        }
    }

    public void expire() {
        long now = store.reachedMillis();
        for (Tier tier : Tier.values()) {
            long kept = Math.max(0, now - tier.retentionMillis) / tier.segmentMillis;
            for (long next = oldestSegments.getOrDefault(tier, 0L); next < kept; ) {
                long from = next;
                next = store.ask(records -> records.discardFirstSegment(tier, from, kept)) + 1;
            }
            oldestSegments.put(tier, kept);
        }
        store.walk(
                (records, rest) -> records.forgetResourcesBefore(now - Tier.MINUTES.retentionMillis, rest),
                slice -> true);
    }

    private void save() {
        while (!unsaved.isEmpty()) {
            List<ResourceSample> slice = unsaved.subList(0, Math.min(Scan.SLICE, unsaved.size()));
            store.tell(records -> slice.forEach(records::add));
            slice.clear();
        }
    }

    private List<Reading> fetch(List<Request> requests) {
        long now = clock.wallMillis();
        List<Reading> readings = requests.stream()
                .map(request -> new Reading(request.series, request.period, request.window, now))
                .toList();
        Deque<Reading> open = new ArrayDeque<>(readings);
        while (!open.isEmpty()) {
            for (Fetched fetched : store.ask(records -> fetchSome(records, open))) {
                fetched.points.forEach(fetched.reading::add);
            }
        }
        return readings;
    }

    private static List<Fetched> fetchSome(MetricRecords records, Deque<Reading> open) {
        List<Fetched> fetched = new ArrayList<>();
        for (int room = ROWS_PER_TURN; room > 0 && !open.isEmpty(); ) {
            Reading reading = open.getFirst();
            if (reading.isDone()) {
                open.removeFirst();
            } else {
                List<MetricRecords.Point> points = reading.fetch(records, room);
                fetched.add(new Fetched(reading, points));
                room -= SEEK_COST + points.size();
            }
        }
        return fetched;
    }
}
