package io.belfry.broker.topic;

import io.belfry.model.Content;
import io.belfry.model.Protocol;
import io.belfry.policy.filter.FilterIndex;
import io.belfry.policy.filter.FilterInput;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A topic as event loops see it. Its shard updates it after each commit and before the acknowledgement, one
 * subscription at a time. Any thread may read it.
 */
public final class TopicView {
    private final FilterIndex<Route> filters = new FilterIndex<>();
    private final Map<UUID, Subscription> byId = new ConcurrentHashMap<>();
    private final NavigableMap<Long, Subscription> byGeneration = new ConcurrentSkipListMap<>();
    private final AtomicInteger pending = new AtomicInteger();
    /** By generation. */
    private final NavigableMap<Long, Subscription> cancelled = new ConcurrentSkipListMap<>();

    private volatile TopicInfo info;
    private volatile long version;

    public record Route(UUID subscriptionId, Protocol protocol) {}

    /** @param version of the subscriptions that the filters were read from */
    public record Matches(long version, List<Route> routes, boolean invalidAttribute, boolean invalidBody) {}

    TopicView(TopicInfo info) {
        this.info = info;
    }

    public TopicInfo info() {
        return info;
    }

    /** The subscriptions whose filters pass the message. */
    public Matches match(Content content) {
        long seen = version;
        if (content.requirePublication().alternatives().isEmpty()) {
            FilterInput input = new FilterInput(content.attributes(), content.text());
            return new Matches(seen, filters.matching(input), input.metInvalidAttribute(), input.metInvalidBody());
        }
        // A filter on the body sees the text that its subscriber would get.
        IdentityHashMap<byte[], List<Route>> byText = new IdentityHashMap<>();
        List<Route> routes = new ArrayList<>();
        for (Protocol protocol : Protocol.values()) {
            byText
                    .computeIfAbsent(
                            content.forProtocol(protocol).text(),
                            text -> filters.matching(new FilterInput(content.attributes(), text)))
                    .stream()
                    .filter(route -> route.protocol == protocol)
                    .forEach(routes::add);
        }
        return new Matches(seen, routes, false, false);
    }

    public @Nullable Subscription subscription(UUID id) {
        return byId.get(id);
    }

    /** In the order they were made, from the given generation on. */
    public Collection<Subscription> subscriptionsFrom(long generation) {
        return byGeneration.tailMap(generation).values();
    }

    /** As {@link #subscriptionsFrom}, with the cancelled ones in their places. */
    public Stream<Subscription> listedFrom(long generation) {
        return Stream.iterate(
                        firstListedFrom(generation),
                        Optional::isPresent,
                        last -> firstListedFrom(last.orElseThrow().generation() + 1))
                .map(Optional::orElseThrow);
    }

    private Optional<Subscription> firstListedFrom(long generation) {
        return Stream.of(byGeneration, cancelled)
                .map(each -> each.ceilingEntry(generation))
                .filter(Objects::nonNull)
                .map(Map.Entry::getValue)
                .min(Comparator.comparingLong(Subscription::generation));
    }

    /** Those that ended through their link, and can still be restored. */
    public Collection<Subscription> cancelled() {
        return cancelled.values();
    }

    public int pendingCount() {
        return pending.get();
    }

    public int confirmedCount() {
        return byId.size() - pending.get();
    }

    void publish(TopicInfo changed) {
        info = changed;
    }

    void publish(Subscription subscription, long changedVersion) {
        Route route = new Route(subscription.id(), subscription.endpoint().protocol());
        Subscription before;
        if (subscription.exists()) {
            before = byId.put(subscription.id(), subscription);
            byGeneration.put(subscription.generation(), subscription);
            if (before == null || !before.settings().hasFilterOf(subscription.settings())) {
                filters.put(route, subscription.settings().filter());
            }
        } else {
            before = byId.remove(subscription.id());
            byGeneration.remove(subscription.generation());
            filters.remove(route);
        }
        if (subscription.status() == Subscription.Status.CANCELLED) {
            cancelled.put(subscription.generation(), subscription);
        } else {
            cancelled.remove(subscription.generation());
        }
        pending.addAndGet(countIfPending(subscription) - countIfPending(before));
        version = changedVersion;
    }

    /** For a follower, which may have missed the subscription's end and sees only that its record was deleted. */
    void forget(long generation, long changedVersion) {
        Subscription known = byGeneration.getOrDefault(generation, cancelled.get(generation));
        if (known != null) {
            publish(
                    known.withState(new Subscription.State(
                            Subscription.Status.REMOVED, known.state().trust(), 0)),
                    changedVersion);
        }
    }

    private static int countIfPending(@Nullable Subscription subscription) {
        return subscription != null && subscription.status() == Subscription.Status.PENDING ? 1 : 0;
    }
}
