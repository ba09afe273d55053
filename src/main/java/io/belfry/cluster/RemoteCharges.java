package io.belfry.cluster;

import static java.util.Objects.requireNonNullElse;

import io.belfry.common.meter.Meters;
import io.belfry.common.share.Holdings;
import io.belfry.model.Arn;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Adds what the other nodes' queues and topics hold to this node's totals. Every node keeps a copy of every shard, and a
 * publish has to know about a full queue wherever that is.
 */
final class RemoteCharges {
    static final long INTERVAL_MILLIS = 1000;

    private final Meters whole;
    private final Map<UUID, Reading> latest = new HashMap<>();

    /** What the shards that one node serves are charged, in bytes. */
    record Reading(Map<Arn, Long> stored, Map<Arn, Long> kept) {
        static final Reading NONE = new Reading(Map.of(), Map.of());

        static Reading of(Meters own) {
            return new Reading(
                    new HashMap<>(own.storedBytes().byResource()),
                    new HashMap<>(own.keptCharges().byResource()));
        }
    }

    RemoteCharges(Meters whole) {
        this.whole = whole;
    }

    /** @param others the nodes that are alive. One that has not answered counts as unchanged. */
    synchronized void update(List<Member> others, Map<Member, Reading> answers) {
        Set<UUID> gone = new HashSet<>(latest.keySet());
        others.forEach(member -> gone.remove(member.id()));
        gone.forEach(node -> replace(latest.remove(node), Reading.NONE));
        answers.forEach((member, now) -> replace(latest.put(member.id(), now), now));
    }

    private void replace(@Nullable Reading known, Reading now) {
        Reading before = requireNonNullElse(known, Reading.NONE);
        replace(whole.storedBytes(), before.stored, now.stored);
        replace(whole.keptCharges(), before.kept, now.kept);
    }

    private static void replace(Holdings holdings, Map<Arn, Long> before, Map<Arn, Long> now) {
        Map<Arn, Long> changes = new HashMap<>(now);
        before.forEach((resource, bytes) -> changes.merge(resource, -bytes, Long::sum));
        changes.forEach(holdings::add);
    }
}
