package io.belfry.common.meter;

import io.belfry.common.model.Arn;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;

/** What one node's meters say, as plain data. */
public record MeterSnapshot(
        Map<Arn, long[]> topics,
        Map<Arn, Map<UUID, long[]>> subscriptions,
        Map<UUID, String> lastFailures,
        Map<Arn, long[]> queues,
        Map<Arn, Meters.KeptTotal> kept,
        Map<String, Map<String, RequestMeter.Reading>> requests,
        GuardMeters.Reading guards) {
    static final MeterSnapshot EMPTY =
            new MeterSnapshot(Map.of(), Map.of(), Map.of(), Map.of(), Map.of(), Map.of(), GuardMeters.Reading.NONE);

    /** @param takeRanges whether ranges start afresh, as they do for the one node that records their history */
    public static MeterSnapshot of(Meters meters, boolean takeRanges) {
        Map<UUID, String> failures = new HashMap<>();
        meters.topics()
                .values()
                .forEach(topic -> topic.subscriptions().forEach((id, meter) -> {
                    if (!meter.lastFailure().isEmpty()) {
                        failures.put(id, meter.lastFailure());
                    }
                }));
        return new MeterSnapshot(
                each(meters.topics(), topic -> topic.own().read(TopicCount.values(), takeRanges)),
                each(
                        meters.topics(),
                        topic -> each(
                                topic.subscriptions(), meter -> meter.read(SubscriptionCount.values(), takeRanges))),
                failures,
                each(meters.queues(), queue -> queue.read(QueueCount.values(), takeRanges)),
                new HashMap<>(meters.kept()),
                each(meters.requests().byService(), actions -> each(actions, RequestMeter::read)),
                meters.guards().read());
    }

    private static <K, V, R> Map<K, R> each(Map<K, V> map, Function<V, R> reader) {
        Map<K, R> read = new HashMap<>();
        map.forEach((key, value) -> read.put(key, reader.apply(value)));
        return read;
    }
}
