package io.belfry.broker.topic;

import static java.util.Objects.requireNonNull;

import io.belfry.broker.state.Directory;
import io.belfry.common.meter.Meters;
import io.belfry.common.model.Arn;
import io.belfry.common.model.Clock;
import io.belfry.common.model.ErrorCode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * When kept deliveries have used up their share of the disk, the topics that hold most of it take no more publishes,
 * and the others go on. Safe for any thread.
 */
public final class KeptBudget {
    private static final long RECHECK_MILLIS = 200;

    private final Meters meters;
    private final Directory<TopicView> topics;
    private final Clock clock;
    private volatile Verdict verdict = new Verdict(Long.MIN_VALUE, Map.of());

    /** @param blamed for each refused topic, the subscription of it that holds most */
    private record Verdict(long validUntil, Map<Arn, Arn> blamed) {}

    public KeptBudget(Meters meters, Directory<TopicView> topics, Clock clock) {
        this.meters = meters;
        this.topics = topics;
        this.clock = clock;
    }

    /** @throws ApiException that clients retry */
    public void requireRoom(Arn topic) {
        if (meters.keptBytes() < meters.keptBudgetBytes()) {
            return;
        }
        if (clock.monotonicMillis() >= verdict.validUntil) {
            verdict = new Verdict(clock.monotonicMillis() + RECHECK_MILLIS, blame());
        }
        Arn subscription = verdict.blamed.get(topic);
        if (subscription != null && !dropsOldest(topics, subscription)) {
            throw ErrorCode.SERVICE_UNAVAILABLE.with("Kept deliveries have filled their budget, and " + subscription
                    + " holds much of it. Run 'belfry redrive " + subscription + "' or 'belfry undelivered --discard "
                    + subscription
                    + "', or set its attribute " + DeliveryOptions.WHEN_KEPT_IS_FULL + " to "
                    + DeliveryOptions.DROP_OLDEST + ".");
        }
    }

    static boolean dropsOldest(Directory<TopicView> topics, Arn subscription) {
        SubscriptionName name = SubscriptionName.of(subscription);
        Subscription found = name == null ? null : name.findIn(topics);
        return found != null && found.settings().options().dropsOldestKept();
    }

    /** The largest holders, until they make up more than half of all that is kept. */
    private Map<Arn, Arn> blame() {
        Map<Arn, Long> bytesByTopic = new HashMap<>();
        Map<Arn, Map.Entry<Arn, Meters.KeptTotal>> largestByTopic = new HashMap<>();
        for (Map.Entry<Arn, Meters.KeptTotal> kept : meters.kept().entrySet()) {
            Arn topic = SubscriptionName.topicOf(kept.getKey());
            bytesByTopic.merge(topic, kept.getValue().bytes(), Long::sum);
            largestByTopic.merge(
                    topic, kept, (a, b) -> a.getValue().bytes() >= b.getValue().bytes() ? a : b);
        }
        List<Map.Entry<Arn, Long>> holders = new ArrayList<>(bytesByTopic.entrySet());
        holders.sort(Map.Entry.<Arn, Long>comparingByValue().reversed());
        Map<Arn, Arn> blamed = new HashMap<>();
        long unaccounted = meters.keptBytes() / 2;
        for (int i = 0; i < holders.size() && unaccounted >= 0; i++) {
            blamed.put(
                    holders.get(i).getKey(),
                    requireNonNull(largestByTopic.get(holders.get(i).getKey())).getKey());
            unaccounted -= holders.get(i).getValue();
        }
        return blamed;
    }
}
