package io.belfry.common.meter;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.belfry.model.Arn;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Adds up the meters of a cluster's nodes. When a node leaves, its counters stay in the sum and its gauges are removed.
 */
public final class MeterSum {
    private static final int REMEMBERED_NODES = 8;
    private static final Predicate<Count.Nature> GAUGES = Count.Nature.GAUGE::equals;

    private final Meters whole;
    private final Map<UUID, MeterSnapshot> latest = new HashMap<>();

    /** A node that was only paused comes back with its old counters, which must not be added twice. */
    private final Map<UUID, MeterSnapshot> departed = new LinkedHashMap<>() {
        @Override
        protected boolean removeEldestEntry(Map.Entry<UUID, MeterSnapshot> eldest) {
            return size() > REMEMBERED_NODES;
        }
    };

    public MeterSum(Meters whole) {
        this.whole = whole;
    }

    /**
     * @param answered the nodes' snapshots; a live node that is missing here counts as unchanged
     * @param exists whether a queue or topic still exists
     */
    public void update(Map<UUID, MeterSnapshot> answered, Set<UUID> alive, Predicate<Arn> exists) {
        for (UUID node : Set.copyOf(latest.keySet())) {
            if (!alive.contains(node)) {
                MeterSnapshot last = requireNonNull(latest.remove(node));
                add(last, MeterSnapshot.EMPTY, GAUGES);
                departed.put(node, last);
            }
        }
        answered.forEach((node, now) -> {
            MeterSnapshot before = requireNonNullElse(latest.put(node, now), MeterSnapshot.EMPTY);
            add(before, now, GAUGES);
            add(requireNonNullElse(departed.remove(node), before), now, GAUGES.negate());
        });
        whole.topics().keySet().removeIf(exists.negate());
        whole.queues().keySet().removeIf(exists.negate());

        Map<Arn, Meters.KeptTotal> kept = new HashMap<>();
        latest.values()
                .forEach(node ->
                        node.kept().forEach((owner, total) -> kept.merge(owner, total, Meters.KeptTotal::plus)));
        Set.copyOf(whole.kept().keySet()).forEach(owner -> kept.putIfAbsent(owner, Meters.KeptTotal.NONE));
        kept.forEach(whole::setKept);
        whole.replaceOutboxes(latest.values().stream()
                .flatMap(node -> node.outboxes().stream())
                .toList());
    }

    /** Adds what has changed between two snapshots of one node, for the counts of the given natures. */
    private void add(MeterSnapshot before, MeterSnapshot now, Predicate<Count.Nature> which) {
        MeterSnapshot.Columns were = before.columns();
        MeterSnapshot.Columns are = now.columns();
        add(
                new Table<>(were.topic(), before.topics()),
                new Table<>(are.topic(), now.topics()),
                which,
                arn -> whole.topic(arn).own());
        add(new Table<>(were.queue(), before.queues()), new Table<>(are.queue(), now.queues()), which, whole::queue);
        for (Arn topic :
                union(before.subscriptions().keySet(), now.subscriptions().keySet())) {
            add(
                    new Table<>(were.subscription(), before.subscriptions().getOrDefault(topic, Map.of())),
                    new Table<>(are.subscription(), now.subscriptions().getOrDefault(topic, Map.of())),
                    which,
                    whole.topic(topic)::subscription);
            whole.topic(topic)
                    .subscriptions()
                    .forEach((id, meter) ->
                            meter.setLastFailure(now.lastFailures().getOrDefault(id, meter.lastFailure())));
        }
        if (!which.test(Count.Nature.COUNTER)) {
            whole.guards()
                    .connections()
                    .addAndGet(now.guards().connections() - before.guards().connections());
            return;
        }
        whole.guards().addCounts(before.guards(), now.guards());
        now.requests()
                .forEach((service, actions) -> actions.forEach((action, reading) -> whole.requests()
                        .of(service, action)
                        .add(before.requests().getOrDefault(service, Map.of()).get(action), reading)));
    }

    private static <K, C extends Enum<C> & Count> void add(
            Table<K, C> before, Table<K, C> now, Predicate<Count.Nature> which, Function<K, Meter<C>> meters) {
        List<C> counts = union(before.columns, now.columns).stream()
                .filter(count -> which.test(count.nature()))
                .toList();
        for (K key : union(before.rows.keySet(), now.rows.keySet())) {
            Meter<C> meter = meters.apply(key);
            long[] oldRow = before.rows.get(key);
            long[] newRow = now.rows.get(key);
            for (C count : counts) {
                long known = meter.get(count);
                long was = before.valueIn(oldRow, count);
                long is = now.valueIn(newRow, count);
                meter.set(
                        count,
                        switch (count.nature()) {
                            // A counter that fell belongs to a resource that was made again.
                            case COUNTER -> known + (is < was ? is : is - was);
                            case GAUGE -> known + is - was;
                            case LEAST -> known == 0 || is == 0 ? known + is : Math.min(known, is);
                            case MOST -> Math.max(known, is);
                        });
            }
        }
    }

    private static <T> Set<T> union(Collection<T> one, Collection<T> other) {
        Set<T> both = new HashSet<>(one);
        both.addAll(other);
        return both;
    }

    private record Table<K, C>(List<C> columns, Map<K, long[]> rows) {
        /** Zero if the node has no such resource, or no such count. */
        long valueIn(long @Nullable [] row, C count) {
            int place = columns.indexOf(count);
            return row == null || place < 0 ? 0 : row[place];
        }
    }
}
