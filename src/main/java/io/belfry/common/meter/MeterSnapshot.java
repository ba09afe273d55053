package io.belfry.common.meter;

import io.belfry.model.Arn;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * One node's meters as plain data, for sending to other nodes. Each resource has a row of numbers.
 *
 * @param columns which count stands at each place of a row, since nodes of two releases may not have the same counts
 */
public record MeterSnapshot(
        Columns columns,
        Map<Arn, long[]> topics,
        Map<Arn, Map<UUID, long[]>> subscriptions,
        Map<UUID, String> lastFailures,
        Map<Arn, long[]> queues,
        Map<Arn, Meters.KeptTotal> kept,
        List<OutboxLevel> outboxes,
        Map<String, Map<String, RequestMeter.Reading>> requests,
        GuardMeters.Reading guards) {
    static final MeterSnapshot EMPTY = new MeterSnapshot(
            Columns.of(count -> false),
            Map.of(),
            Map.of(),
            Map.of(),
            Map.of(),
            Map.of(),
            List.of(),
            Map.of(),
            GuardMeters.Reading.NONE);

    public record Columns(List<TopicCount> topic, List<SubscriptionCount> subscription, List<QueueCount> queue) {
        public static Columns of(Predicate<Enum<?>> wanted) {
            return new Columns(
                    Stream.of(TopicCount.values()).filter(wanted).toList(),
                    Stream.of(SubscriptionCount.values()).filter(wanted).toList(),
                    Stream.of(QueueCount.values()).filter(wanted).toList());
        }
    }

    /**
     * @param takeRanges whether to read and reset minimums and maximums; only the node that records their history does
     */
    public static MeterSnapshot of(Meters meters, Columns columns, boolean takeRanges) {
        Map<UUID, String> failures = new HashMap<>();
        meters.topics()
                .values()
                .forEach(topic -> topic.subscriptions().forEach((id, meter) -> {
                    if (!meter.lastFailure().isEmpty()) {
                        failures.put(id, meter.lastFailure());
                    }
                }));
        return new MeterSnapshot(
                columns,
                each(meters.topics(), topic -> topic.own().read(columns.topic, takeRanges)),
                each(
                        meters.topics(),
                        topic -> each(topic.subscriptions(), meter -> meter.read(columns.subscription, takeRanges))),
                failures,
                each(meters.queues(), queue -> queue.read(columns.queue, takeRanges)),
                new HashMap<>(meters.kept()),
                meters.outboxes(),
                each(meters.requests().byService(), actions -> each(actions, RequestMeter::read)),
                meters.guards().read());
    }

    private static <K, V, R> Map<K, R> each(Map<K, V> map, Function<V, R> reader) {
        Map<K, R> read = new HashMap<>();
        map.forEach((key, value) -> read.put(key, reader.apply(value)));
        return read;
    }
}
