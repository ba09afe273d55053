package io.belfry.cluster;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor;
import org.apache.kafka.common.Configurable;
import org.apache.kafka.common.utils.Utils;

/**
 * Uses Kafka's rebalance to carry each node's {@link MemberState} to the group's leader, and the leader's {@link
 * ShardAssignment} back to all. It assigns no partitions, since shards read theirs directly. Kafka makes it by reflection.
 */
public final class Assignor implements ConsumerPartitionAssignor, Configurable {
    /** Kafka lets only members with the same name into a group. That keeps out the first release, whose name was another. */
    static final String NAME = "belfry-2";

    static final String MEMBERSHIP = "belfry.membership";

    @SuppressWarnings("NullAway.Init") // Kafka configures it before any use.
    private Membership membership;

    @Override
    public void configure(Map<String, ?> settings) {
        membership = (Membership) requireNonNull(settings.get(MEMBERSHIP));
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public ByteBuffer subscriptionUserData(Set<String> topics) {
        return ByteBuffer.wrap(membership.codec().write(membership.tellState()));
    }

    @Override
    public GroupAssignment assign(org.apache.kafka.common.Cluster metadata, GroupSubscription group) {
        List<MemberState> joined = group.groupSubscription().values().stream()
                .map(each -> membership.codec().read(Utils.toArray(each.userData()), MemberState.class))
                .toList();
        byte[] shared = membership.codec().write(ShardAssignment.of(joined, membership.shards()));
        Map<String, Assignment> assignments = new HashMap<>();
        group.groupSubscription()
                .keySet()
                .forEach(id -> assignments.put(id, new Assignment(List.of(), ByteBuffer.wrap(shared))));
        return new GroupAssignment(assignments);
    }

    @Override
    public void onAssignment(Assignment assignment, ConsumerGroupMetadata group) {
        membership.accept(
                membership.codec().read(Utils.toArray(assignment.userData()), ShardAssignment.class),
                group.generationId());
    }
}
