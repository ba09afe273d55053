package io.belfry.cluster;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A cluster's nodes and shards at one moment.
 *
 * @param version the one that the cluster works at; null on one machine
 */
public record ClusterView(@Nullable Integer version, List<Node> nodes, List<ShardView> shards) {
    /**
     * @param version the newest that its release understands
     * @param answers whether it answered the node that was asked
     */
    public record Node(String address, int version, boolean answers, long owns, long standsBy) {}

    /** @param standbyLag in records; null if there is no standby, or it does not know yet */
    public record ShardView(
            int shard,
            String owner,
            boolean serving,
            @Nullable String standby,
            @Nullable Long standbyLag) {}

    /** One node's copy of one shard. */
    record Copy(boolean serving, @Nullable Long lag) {}

    static ClusterView of(int version, ShardAssignment assignment, Map<Member, List<Copy>> copies) {
        List<Node> nodes = assignment.members().stream()
                .map(member -> new Node(
                        member.address(),
                        member.version(),
                        copies.containsKey(member),
                        assignment.seats().stream()
                                .filter(seat -> member.equals(seat.owner()))
                                .count(),
                        assignment.seats().stream()
                                .filter(seat -> member.equals(seat.standby()))
                                .count()))
                .toList();
        List<ShardView> shards = new ArrayList<>();
        for (ShardAssignment.Seat seat : assignment.seats()) {
            int shard = shards.size();
            Member standby = seat.standby();
            List<Copy> owned = copies.get(seat.owner());
            List<Copy> kept = copies.get(standby);
            shards.add(new ShardView(
                    shard,
                    seat.owner().address(),
                    owned != null && owned.get(shard).serving,
                    standby == null ? null : standby.address(),
                    kept == null ? null : kept.get(shard).lag));
        }
        return new ClusterView(version, nodes, shards);
    }
}
