package io.belfry.common.meter;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.belfry.common.model.Arn;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;

/** Adds up the meters of a cluster's nodes. What a node has counted stays when it goes, and its gauges go with it. */
public final class MeterSum {
    private static final int REMEMBERED_NODES = 8;
    private static final Predicate<Count.Nature> GAUGES = Count.Nature.GAUGE::equals;

    private final Meters whole;
    private final Map<UUID, MeterSnapshot> latest = new HashMap<>();

    /** A node that was only frozen comes back with all that it had counted before. */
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
     * @param answered a node that is alive and missing here counts as unchanged
     * @param exists whether a queue or topic still does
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
    }

    private void add(MeterSnapshot before, MeterSnapshot now, Predicate<Count.Nature> which) {
        add(
                before.topics(),
                now.topics(),
                TopicCount.values(),
                which,
                arn -> whole.topic(arn).own());
        add(before.queues(), now.queues(), QueueCount.values(), which, whole::queue);
        for (Arn topic : keysOf(before.subscriptions(), now.subscriptions())) {
            add(
                    before.subscriptions().getOrDefault(topic, Map.of()),
                    now.subscriptions().getOrDefault(topic, Map.of()),
                    SubscriptionCount.values(),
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
            Map<K, long[]> before,
            Map<K, long[]> now,
            C[] counts,
            Predicate<Count.Nature> which,
            Function<K, Meter<C>> meters) {
        long[] none = new long[counts.length];
        for (K key : keysOf(before, now)) {
            Meter<C> meter = meters.apply(key);
            long[] were = before.getOrDefault(key, none);
            long[] are = now.getOrDefault(key, none);
            for (int i = 0; i < counts.length; i++) {
                if (!which.test(counts[i].nature())) {
                    continue;
                }
                long known = meter.get(counts[i]);
                meter.set(
                        counts[i],
                        switch (counts[i].nature()) {
                            // A counter that fell belongs to a resource that was made again.
                            case COUNTER -> known + (are[i] < were[i] ? are[i] : are[i] - were[i]);
                            case GAUGE -> known + are[i] - were[i];
                            case LEAST -> known == 0 || are[i] == 0 ? known + are[i] : Math.min(known, are[i]);
                            case MOST -> Math.max(known, are[i]);
                        });
            }
        }
    }

    private static <K> Set<K> keysOf(Map<K, ?> one, Map<K, ?> other) {
        Set<K> keys = new HashSet<>(one.keySet());
        keys.addAll(other.keySet());
        return keys;
    }
}
