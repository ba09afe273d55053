package io.belfry.server.provision;

import io.belfry.api.sns.EndpointValidator;
import io.belfry.broker.shard.Catalog;
import io.belfry.broker.shard.RemoteStep;
import io.belfry.broker.shard.ShardEnvironment;
import io.belfry.broker.shard.Shards;
import io.belfry.broker.topic.Endpoint;
import io.belfry.broker.topic.Subscribers;
import io.belfry.common.crypto.Primitives;
import io.belfry.common.crypto.Sealer;
import io.belfry.config.Attributes;
import io.belfry.config.QueueConfig;
import io.belfry.config.Resources;
import io.belfry.config.SubscriptionConfig;
import io.belfry.config.TopicConfig;
import io.belfry.delivery.http.AddressGuard;
import io.belfry.model.ApiException;
import io.belfry.model.Arn;
import io.belfry.model.Caller;
import io.belfry.model.Clock;
import io.belfry.model.ErrorCode;
import io.belfry.model.Tags;
import io.belfry.storage.MemoryStore;
import io.vertx.core.Future;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Makes the config file's queues, topics and subscriptions exist. It deletes nothing, and can run any number of times. */
public final class Provisioner {
    private static final String REDRIVE = "RedrivePolicy";

    private final Shards shards;
    private final AddressGuard guard;

    /** The remote steps that are on their way, so that many share one commit. */
    private final Deque<Sent> sent = new ArrayDeque<>();

    private record Sent(Arn resource, RemoteStep<Boolean> step, Future<Boolean> answer, Attributes blamed) {}

    private Provisioner(Shards shards, AddressGuard guard) {
        this.shards = shards;
        this.guard = guard;
    }

    /**
     * Applies the resources to an empty server in memory that sends nothing, so the APIs' own rules check them.
     *
     * @throws SetupException that names the line
     */
    public static void check(Resources resources, AddressGuard guard, Clock clock) {
        try (Shards scratch = new Shards(new Catalog(1, Long.MAX_VALUE))) {
            Sealer sealer = new Sealer(1, Primitives.randomKey());
            scratch.host()
                    .start(
                            shard -> new MemoryStore(),
                            ShardEnvironment.sendingNothing(
                                    scratch.catalog(), clock, sealer, scratch.outboxTransport()));
            new Provisioner(scratch, guard).provide(resources);
        }
    }

    /** Checks first, so that a file with a mistake changes nothing. It blocks until all is committed. */
    public static void apply(Resources resources, Shards shards, AddressGuard guard, Clock clock) {
        if (!resources.isEmpty()) {
            check(resources, guard, clock);
            new Provisioner(shards, guard).provide(resources);
        }
    }

    static Tags merged(Tags current, Map<String, String> added) {
        Tags tags = current.with(added);
        if (tags.pairs().size() > Tags.MAX_COUNT) {
            throw ErrorCode.TAG_LIMIT_EXCEEDED.with(
                    "with the tags that it already has, these are more than " + Tags.MAX_COUNT);
        }
        return tags;
    }

    private void provide(Resources resources) {
        provideQueues(resources);
        for (TopicConfig topic : resources.topics()) {
            send(
                    topic.arn(),
                    new EnsureTopic(topic.arn(), topic.attributes().values(), topic.tags()),
                    topic.attributes());
        }
        awaitAll();
        for (TopicConfig topic : resources.topics()) {
            topic.subscriptions().forEach(subscription -> subscribe(topic.arn(), subscription));
        }
        awaitAll();
    }

    private void provideQueues(Resources resources) {
        Map<Arn, List<Arn>> admitted = new HashMap<>();
        for (TopicConfig topic : resources.topics()) {
            topic.subscriptions().stream()
                    .flatMap(subscription -> subscription.admitting().stream())
                    .forEach(queue -> admitted.computeIfAbsent(queue, absent -> new ArrayList<>())
                            .add(topic.arn()));
        }
        for (QueueConfig queue : resources.queues()) {
            Map<String, String> attributes =
                    new LinkedHashMap<>(queue.attributes().values());
            attributes.remove(REDRIVE);
            send(
                    queue.arn(),
                    new EnsureQueue(
                            queue.arn(), attributes, queue.tags(), admitted.getOrDefault(queue.arn(), List.of())),
                    queue.attributes());
        }
        awaitAll();
        // Redrive policies come last, when every dead-letter queue exists.
        for (QueueConfig queue : resources.queues()) {
            String redrive = queue.attributes().values().get(REDRIVE);
            if (redrive != null) {
                send(
                        queue.arn(),
                        new EnsureQueue(queue.arn(), Map.of(REDRIVE, redrive), Map.of(), List.of()),
                        queue.attributes());
            }
        }
        awaitAll();
    }

    private void subscribe(Arn topic, SubscriptionConfig subscription) {
        Endpoint endpoint = subscription.endpoint();
        try {
            EndpointValidator.check(guard, topic.account(), topic, endpoint.protocol(), endpoint.address());
        } catch (ApiException refusal) {
            throw subscription.attributes().error(refusal.getMessage());
        }
        var request = new Subscribers.Request(
                UUID.randomUUID(),
                endpoint,
                Caller.root(subscription.owner(), topic.region()),
                subscription.attributes().values());
        send(topic, new EnsureSubscription(topic, request), subscription.attributes());
    }

    private void send(Arn resource, RemoteStep<Boolean> step, Attributes blamed) {
        sent.add(new Sent(resource, step, shards.send(resource, step), blamed));
    }

    private void awaitAll() {
        for (Sent next = sent.poll(); next != null; next = sent.poll()) {
            try {
                next.answer.await();
            } catch (ApiException refusal) {
                // In a cluster, the shard may still be loading somewhere.
                if (shards.otherNodes() == null || refusal.code() != ErrorCode.SERVICE_UNAVAILABLE) {
                    throw next.blamed.error(refusal.getMessage());
                }
                send(next.resource, next.step, next.blamed);
            }
        }
    }
}
