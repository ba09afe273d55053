package io.belfry.api.admin;

import io.belfry.broker.queue.QueueInfo;
import io.belfry.broker.shard.Catalog;
import io.belfry.broker.topic.Subscription;
import io.belfry.broker.topic.TopicView;
import io.belfry.common.meter.Meters;
import io.belfry.common.meter.QueueCount;
import io.belfry.model.Arn;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The caller's resources in every region, as far as its policies let it see them. A walk over them all is too long for an
 * event loop, so it runs on a worker.
 */
final class VisibleResources {
    private final AdminCall call;
    private final Catalog catalog;
    private final long nowMillis;

    private VisibleResources(AdminCall call) {
        this.call = call;
        this.nowMillis = call.backend().clock().wallMillis();
        this.catalog = call.catalog();
    }

    static <A> Future<A> run(AdminCall call, Function<VisibleResources, A> work) {
        VisibleResources resources = new VisibleResources(call);
        return Vertx.currentContext().executeBlocking(() -> work.apply(resources), false);
    }

    long nowMillis() {
        return nowMillis;
    }

    Catalog catalog() {
        return catalog;
    }

    Meters meters() {
        return catalog.meters();
    }

    /** @param only a topic that the call is already authorized for, or null for all */
    Stream<TopicView> topics(@Nullable TopicView only) {
        return only != null
                ? Stream.of(only)
                : catalog.topics().list("", "").stream()
                        .filter(topic ->
                                shows(AdminCall.READ_SUBSCRIPTIONS, topic.info().arn()));
    }

    /** The cancelled ones too. */
    Stream<Subscription> subscriptions(@Nullable TopicView only) {
        return topics(only)
                .flatMap(topic -> Stream.concat(topic.subscriptionsFrom(0).stream(), topic.cancelled().stream()));
    }

    Stream<QueueInfo> queues() {
        return catalog.queues().list("", "").stream().filter(queue -> shows(AdminCall.READ_COUNTS, queue.arn()));
    }

    /** Null if there is no such queue, or the caller may not see its counts. */
    @Nullable
    Long backlogOf(@Nullable Arn queue) {
        return queue == null || catalog.queues().get(queue) == null || !shows(AdminCall.READ_COUNTS, queue)
                ? null
                : meters().read(queue, QueueCount.VISIBLE);
    }

    /** Tests whether a queue is the dead-letter queue of any queue or subscription. */
    Predicate<Arn> deadLetterQueues() {
        Set<Arn> found = Stream.concat(
                        catalog.queues().list("", "").stream().map(QueueInfo::deadLetterQueue),
                        catalog.topics().list("", "").stream()
                                .flatMap(topic -> topic.subscriptionsFrom(0).stream())
                                .map(subscription -> subscription.settings().deadLetterQueue()))
                .filter(Objects::nonNull)
                .collect(Collectors.toSet());
        return found::contains;
    }

    private boolean shows(String action, Arn resource) {
        return call.owns(resource) && call.mayCallOn(resource) && call.mayToo(action, resource);
    }
}
