package io.belfry.cluster;

import static java.util.Objects.requireNonNull;

import io.belfry.common.model.Json;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor;
import org.apache.kafka.common.Configurable;
import org.apache.kafka.common.utils.Utils;

/** Carries states to the group's leader and its plan back. It assigns no partitions: shards read theirs directly. Kafka makes it by reflection. */
public final class Assignor implements ConsumerPartitionAssignor, Configurable {
    static final String MEMBERSHIP = "belfry.membership";

    @SuppressWarnings("NullAway.Init") // Kafka configures it before any use.
    private Membership membership;

    @Override
    public void configure(Map<String, ?> settings) {
        membership = (Membership) requireNonNull(settings.get(MEMBERSHIP));
    }

    @Override
    public String name() {
        return "belfry-1";
    }

    @Override
    public ByteBuffer subscriptionUserData(Set<String> topics) {
        return ByteBuffer.wrap(Json.unbind(membership.tellState()));
    }

    @Override
    public GroupAssignment assign(org.apache.kafka.common.Cluster metadata, GroupSubscription group) {
        List<MemberState> joined = group.groupSubscription().values().stream()
                .map(each -> Json.bind(Utils.toArray(each.userData()), MemberState.class))
                .toList();
        byte[] plan = Json.unbind(ShardAssignment.of(joined, membership.shards()));
        Map<String, Assignment> assignments = new HashMap<>();
        group.groupSubscription()
                .keySet()
                .forEach(id -> assignments.put(id, new Assignment(List.of(), ByteBuffer.wrap(plan))));
        return new GroupAssignment(assignments);
    }

    @Override
    public void onAssignment(Assignment assignment, ConsumerGroupMetadata group) {
        membership.accept(Json.bind(Utils.toArray(assignment.userData()), ShardAssignment.class), group.generationId());
    }
}
