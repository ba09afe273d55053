package io.belfry.admin;

import io.belfry.model.Arn;
import io.belfry.shard.Errand;
import io.belfry.shard.ShardState;
import io.belfry.shard.Shards;
import io.belfry.topic.StoredSearch;
import io.belfry.trace.Sighting;
import io.belfry.trace.Stage;
import io.belfry.trace.Step;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All that the shards know of one message. */
record Sightings(List<Sighting> all) {

    /** Shards share a clock only to the millisecond, and within one a failure precedes what comes of it. */
    private static final Comparator<Sighting.Stepped> IN_ORDER = Comparator.comparingLong(Sighting.Stepped::atMillis)
            .thenComparingInt(stepped -> switch (stepped.step().stage()) {
                case WAITING, REPUBLISHED -> -1;
                case FAILED, REFUSED -> 0;
                case DEAD_LETTER_REFUSED -> 1;
                default -> 2;
            });

    private record Recall(UUID messageId) implements Errand<List<Sighting>> {
        @Override
        public List<Sighting> run(ShardState state) {
            return state.topics().traces().sightingsOf(messageId);
        }
    }

    private record Search(UUID messageId, byte[] from) implements Errand<StoredSearch.Found> {
        @Override
        public StoredSearch.Found run(ShardState state) {
            return state.topics().storedSearch().search(messageId, from);
        }
    }

    /** Memory first. The stores are searched unless memory has the publish and what became of each copy. */
    static Future<Sightings> find(Shards shards, UUID messageId) {
        return remembered(shards, messageId).compose(first -> {
            Sighting.Published published = first.published();
            if (published != null
                    && first.copiesAccountedFor() >= published.matched().size()) {
                return Future.succeededFuture(first);
            }
            Arn topic = first.topic();
            IntStream places = topic == null
                    ? IntStream.range(0, shards.catalog().shardCount())
                    : IntStream.of(shards.catalog().shardOf(topic));
            // Memory is asked again, for what was delivered during the search.
            return Future.all(places.mapToObj(shard -> search(shards, shard, messageId))
                            .toList())
                    .compose(stored ->
                            remembered(shards, messageId).map(again -> again.plus(merge(stored.list()), first)));
        });
    }

    private static Future<Sightings> remembered(Shards shards, UUID messageId) {
        return shards.sendToEach(new Recall(messageId)).map(Sightings::merge);
    }

    /** A failed redrive says nothing of where its copy lies. */
    private long copiesAccountedFor() {
        return only(Sighting.Stepped.class)
                .filter(stepped -> !stepped.step().isFailedRedrive())
                .map(Sighting.Stepped::subscription)
                .distinct()
                .count();
    }

    /** Adds what is stored, unless memory has it too, or has seen that copy move on since the search began. */
    Sightings plus(Sightings stored, Sightings atStart) {
        record Key(UUID subscription, Stage stage) {}
        Set<Key> known = only(Sighting.Stepped.class)
                .map(stepped -> new Key(stepped.subscription(), stepped.step().stage()))
                .collect(Collectors.toSet());
        Set<Sighting> earlier = Set.copyOf(atStart.all);
        Set<UUID> movedOn = only(Sighting.Stepped.class)
                .filter(stepped -> !stepped.step().isFailedRedrive() && !earlier.contains(stepped))
                .map(Sighting.Stepped::subscription)
                .collect(Collectors.toSet());
        return merge(List.of(
                all,
                stored.all.stream()
                        .filter(each -> !(each instanceof Sighting.Stepped stepped
                                && (movedOn.contains(stepped.subscription())
                                        || known.contains(new Key(
                                                stepped.subscription(),
                                                stepped.step().stage())))))
                        .toList()));
    }

    private static Future<List<Sighting>> search(Shards shards, int shard, UUID messageId) {
        List<Sighting> found = new ArrayList<>();
        return Slices.untilNull(
                        StoredSearch.start(),
                        from -> shards.send(shard, new Search(messageId, from)).map(slice -> {
                            found.addAll(slice.sightings());
                            return slice.next();
                        }))
                .map(found);
    }

    private static Sightings merge(List<List<Sighting>> byShard) {
        return new Sightings(byShard.stream().flatMap(List::stream).toList());
    }

    @Nullable
    Arn topic() {
        Sighting.Published published = published();
        Sighting.Scheduled scheduled = scheduled();
        if (published != null) {
            return published.topic();
        }
        return scheduled != null
                ? scheduled.topic()
                : only(Sighting.Stepped.class)
                        .map(Sighting.Stepped::topic)
                        .filter(Objects::nonNull)
                        .findAny()
                        .orElse(null);
    }

    Sighting.@Nullable Published published() {
        return only(Sighting.Published.class).findAny().orElse(null);
    }

    Sighting.@Nullable Scheduled scheduled() {
        return only(Sighting.Scheduled.class).findAny().orElse(null);
    }

    Map<UUID, List<Sighting.Stepped>> stepsBySubscription() {
        Map<UUID, List<Sighting.Stepped>> steps = only(Sighting.Stepped.class)
                .sorted(IN_ORDER)
                .collect(Collectors.groupingBy(
                        Sighting.Stepped::subscription, LinkedHashMap::new, Collectors.toCollection(ArrayList::new)));
        only(Sighting.Emptied.class).forEach(emptied -> {
            List<Sighting.Stepped> own = steps.get(emptied.subscription());
            Sighting.Stepped fate = own == null ? null : fateOf(own);
            if (own != null && fate != null && fate.step().stage().isKept() && fate.atMillis() <= emptied.atMillis()) {
                own.add(new Sighting.Stepped(
                        fate.topic(), fate.subscription(), emptied.atMillis(), Step.of(Stage.DISCARDED, "on request")));
            }
        });
        return steps;
    }

    /** The step that says where a copy is now: a redrive that fails leaves it where it was. Null if there are none. */
    static Sighting.@Nullable Stepped fateOf(List<Sighting.Stepped> steps) {
        return steps.stream()
                .reduce((fate, next) ->
                        next.step().isFailedRedrive() && fate.step().stage().canBeRedriven() ? fate : next)
                .orElse(null);
    }

    private <T extends Sighting> Stream<T> only(Class<T> type) {
        return all.stream().filter(type::isInstance).map(type::cast);
    }
}
