package io.belfry.monitoring.metrics;

import io.belfry.common.meter.Count;
import io.belfry.common.meter.Meter;
import io.belfry.common.meter.Meters;
import io.belfry.common.meter.QueueCount;
import io.belfry.common.meter.TopicCount;
import io.belfry.model.Arn;
import java.util.IdentityHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads the meters and produces a {@link ResourceSample} for each resource that has something to report. Only one
 * thread may use it at a time.
 */
final class Sampler {
    private static final TopicCount[] TOPIC = TopicCount.values();
    private static final QueueCount[] QUEUE = QueueCount.values();

    private final Meters meters;
    private final Consumer<ResourceSample> sink;
    /** Looked up by meter and not by ARN, because a resource that is deleted and created again counts from zero. */
    private final IdentityHashMap<Meter<?>, Tracker<?>> trackers = new IdentityHashMap<>();

    private int visited;

    Sampler(Meters meters, Consumer<ResourceSample> sink) {
        this.meters = meters;
        this.sink = sink;
    }

    /** @param time the time under which the changes are recorded */
    void sampleAll(long time, long now) {
        visited = 0;
        meters.topics().forEach((arn, topic) -> visit(arn, topic.own(), TOPIC, time, now));
        meters.queues().forEach((arn, queue) -> visit(arn, queue, QUEUE, time, now));
        if (visited < trackers.size()) {
            dropDeleted(time, now);
        }
    }

    void sample(Arn resource, long now) {
        Meters.TopicMeters topic = meters.topics().get(resource);
        Meter<QueueCount> queue = meters.queues().get(resource);
        if (topic != null) {
            visit(resource, topic.own(), TOPIC, now, now);
        } else if (queue != null) {
            visit(resource, queue, QUEUE, now, now);
        }
    }

    @Nullable
    Tracker<?> ofQueue(Arn queue) {
        return trackers.get(meters.queues().get(queue));
    }

    private <C extends Enum<C> & Count> void visit(Arn resource, Meter<C> meter, C[] counts, long time, long now) {
        Tracker<?> tracker = trackers.get(meter);
        if (tracker == null) {
            tracker = new Tracker<>(resource, meter, counts);
            trackers.put(meter, tracker);
        }
        visited++;
        pass(tracker.report(time, now));
    }

    private void dropDeleted(long time, long now) {
        trackers.entrySet().removeIf(entry -> {
            Tracker<?> tracker = entry.getValue();
            Meters.TopicMeters topic = meters.topics().get(tracker.resource());
            boolean deleted = !entry.getKey()
                    .equals(topic != null ? topic.own() : meters.queues().get(tracker.resource()));
            if (deleted) {
                pass(tracker.report(time, now));
            }
            return deleted;
        });
    }

    private void pass(@Nullable ResourceSample report) {
        if (report != null) {
            sink.accept(report);
        }
    }
}
