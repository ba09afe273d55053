package io.belfry.simulation;

import io.belfry.broker.topic.SubscriptionName;
import io.belfry.common.meter.Meter;
import io.belfry.common.meter.Meters;
import io.belfry.common.meter.QueueCount;
import io.belfry.common.meter.SubscriptionCount;
import io.belfry.model.Arn;
import io.belfry.storage.Kind;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Holds what operators are shown against what is stored. */
final class Gauges {
    private Gauges() {}

    static void check(World world, Layout.Family family, List<Census.Found> census, TopicRules topic) {
        Meters meters = world.sim.catalog.meters();
        for (Arn queue : family.queues()) {
            Meter<QueueCount> meter = meters.queues().get(queue);
            long shown = meter == null
                    ? 0
                    : meter.get(QueueCount.VISIBLE) + meter.get(QueueCount.IN_FLIGHT) + meter.get(QueueCount.DELAYED);
            long stored =
                    census.stream().filter(found -> queue.equals(found.queue())).count();
            Violation.unless(
                    !world.isAtRest(queue) || shown == stored, "a queue's gauges are wrong", queue, shown, stored);
        }
        if (world.isAtRest(family.topic())) {
            Map<UUID, Long> kept = new HashMap<>();
            meters.kept().forEach((owner, total) -> {
                SubscriptionName name = SubscriptionName.of(owner);
                if (name.topic().equals(family.topic())) {
                    kept.put(name.id(), total.count());
                }
            });
            compare(kept, Kind.KEPT, census, topic);

            Map<UUID, Long> waiting = new HashMap<>();
            Meters.TopicMeters ofTopic = meters.topics().get(family.topic());
            if (ofTopic != null) {
                ofTopic.subscriptions().forEach((id, meter) -> waiting.put(id, meter.get(SubscriptionCount.WAITING)));
            }
            waiting.values().removeIf(count -> count == 0);
            compare(waiting, Kind.DELIVERY, census, topic);
        }
    }

    private static void compare(Map<UUID, Long> shown, Kind kind, List<Census.Found> census, TopicRules topic) {
        Map<UUID, Long> stored = new HashMap<>();
        for (Census.Found found : census) {
            if ((found.kind() == Kind.REDRIVEN ? Kind.DELIVERY : found.kind()) == kind
                    && topic.recipient(found.subscription()) != null) {
                stored.merge(found.subscription(), 1L, Long::sum);
            }
        }
        Violation.unless(shown.equals(stored), "a subscription's gauge is wrong", kind, shown, stored);
    }
}
