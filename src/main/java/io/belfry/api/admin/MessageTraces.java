package io.belfry.api.admin;

import static java.util.Objects.requireNonNull;

import io.belfry.broker.shard.FindInTransit;
import io.belfry.broker.shard.RemoteStep;
import io.belfry.broker.shard.ShardState;
import io.belfry.broker.shard.Shards;
import io.belfry.broker.topic.StoredSearch;
import io.belfry.broker.trace.MessageTrace;
import io.belfry.broker.trace.Stage;
import io.belfry.broker.trace.TraceStep;
import io.belfry.model.Arn;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All that the shards know of one message. */
record MessageTraces(List<MessageTrace> all) {

    /** Times have only millisecond precision. Within one millisecond, a failure sorts before its consequences. */
    private static final Comparator<MessageTrace.Stepped> IN_ORDER = Comparator.comparingLong(
                    MessageTrace.Stepped::atMillis)
            .thenComparingInt(stepped -> switch (stepped.step().stage()) {
                case WAITING, REPUBLISHED -> -1;
                case FAILED, REFUSED -> 0;
                case DEAD_LETTER_REFUSED -> 1;
                default -> 2;
            });

    private record Recall(UUID messageId) implements RemoteStep<List<MessageTrace>> {
        @Override
        public List<MessageTrace> run(ShardState state) {
            return state.topics().traces().tracesOf(messageId);
        }
    }

    private record Search(UUID messageId, byte[] from) implements RemoteStep<StoredSearch.Found> {
        @Override
        public StoredSearch.Found run(ShardState state) {
            return state.topics().storedSearch().search(messageId, from);
        }
    }

    /**
     * Reads the traces in memory, and searches the stores unless those cover the publish and every copy. A shard that
     * does not answer is passed over if the others can account for the message, since that is when copies wait for it.
     */
    static Future<MessageTraces> find(Shards shards, UUID messageId) {
        Lookup lookup = new Lookup(shards, messageId, new ConcurrentHashMap<>());
        return lookup.remembered()
                .compose(first -> first.isComplete() ? Future.succeededFuture(first) : lookup.withStored(first))
                .compose(lookup::unlessInDoubt);
    }

    /** @param silent the shards that have failed to answer, which are not asked again */
    private record Lookup(Shards shards, UUID messageId, Map<Integer, Throwable> silent) {
        Future<MessageTraces> remembered() {
            return askEach(shard -> shards.send(shard, new Recall(messageId)));
        }

        Future<MessageTraces> withStored(MessageTraces first) {
            Arn topic = first.topic();
            return askEach(shard -> {
                        // Copies in transit can be on any shard, and the rest only on the topic's.
                        List<MessageTrace> found = new ArrayList<>();
                        return search(shard, FindInTransit.start(), from -> new FindInTransit(messageId, from), found)
                                .compose(done -> topic == null
                                                || shards.catalog().shardOf(topic) == shard
                                        ? search(
                                                shard, StoredSearch.start(), from -> new Search(messageId, from), found)
                                        : Future.succeededFuture(found));
                    })
                    // Read memory again, to catch what was delivered during the search.
                    .compose(stored -> remembered().map(again -> again.plus(stored, first)));
        }

        Future<MessageTraces> unlessInDoubt(MessageTraces traces) {
            Arn topic = traces.topic();
            boolean known = topic != null
                    && !silent.containsKey(shards.catalog().shardOf(topic))
                    && (traces.published() == null || traces.isComplete());
            return known || silent.isEmpty()
                    ? Future.succeededFuture(traces)
                    : Future.failedFuture(silent.values().iterator().next());
        }

        private Future<MessageTraces> askEach(IntFunction<Future<List<MessageTrace>>> question) {
            return Future.all(IntStream.range(0, shards.catalog().shardCount())
                            .filter(shard -> !silent.containsKey(shard))
                            .mapToObj(shard -> question.apply(shard).otherwise(fault -> {
                                silent.put(shard, fault);
                                return List.of();
                            }))
                            .toList())
                    .map(answers -> merge(answers.list()));
        }

        private Future<List<MessageTrace>> search(
                int shard,
                byte[] start,
                Function<byte[], RemoteStep<StoredSearch.Found>> step,
                List<MessageTrace> found) {
            return Slices.untilNull(
                            start,
                            from -> shards.send(shard, step.apply(from)).map(slice -> {
                                found.addAll(slice.traces());
                                return slice.next();
                            }))
                    .map(found);
        }
    }

    /** Whether it has the publish, and says where each copy is. */
    private boolean isComplete() {
        MessageTrace.Published published = published();
        return published != null
                && stepsBySubscription().values().stream()
                                .filter(steps -> locatesCopy(
                                        requireNonNull(currentStep(steps)).step()))
                                .count()
                        >= published.matched().size();
    }

    /** A refusal or a last failure does not say where the copy went next. */
    private static boolean locatesCopy(TraceStep step) {
        return switch (step.stage()) {
            case REFUSED, DEAD_LETTER_REFUSED -> false;
            case FAILED -> step.nextAttemptAtMillis() != 0;
            default -> true;
        };
    }

    /**
     * Adds the stored traces, except those that memory also has and those of copies whose state changed during the
     * search.
     */
    MessageTraces plus(MessageTraces stored, MessageTraces atStart) {
        record SubscriptionStage(UUID subscription, Stage stage) {}
        Set<SubscriptionStage> known = only(MessageTrace.Stepped.class)
                .map(stepped -> new SubscriptionStage(
                        stepped.subscription(), stepped.step().stage()))
                .collect(Collectors.toSet());
        Set<MessageTrace> earlier = Set.copyOf(atStart.all);
        Set<UUID> movedOn = only(MessageTrace.Stepped.class)
                .filter(stepped -> !stepped.step().isFailedRedrive() && !earlier.contains(stepped))
                .map(MessageTrace.Stepped::subscription)
                .collect(Collectors.toSet());
        return merge(List.of(
                all,
                stored.all.stream()
                        .filter(each -> !(each instanceof MessageTrace.Stepped stepped
                                && (movedOn.contains(stepped.subscription())
                                        || known.contains(new SubscriptionStage(
                                                stepped.subscription(),
                                                stepped.step().stage())))))
                        .toList()));
    }

    private static MessageTraces merge(List<List<MessageTrace>> byShard) {
        return new MessageTraces(byShard.stream().flatMap(List::stream).toList());
    }

    @Nullable
    Arn topic() {
        MessageTrace.Published published = published();
        MessageTrace.Scheduled scheduled = scheduled();
        if (published != null) {
            return published.topic();
        }
        return scheduled != null
                ? scheduled.topic()
                : only(MessageTrace.Stepped.class)
                        .map(MessageTrace.Stepped::topic)
                        .filter(Objects::nonNull)
                        .findAny()
                        .orElse(null);
    }

    MessageTrace.@Nullable Published published() {
        return only(MessageTrace.Published.class).findAny().orElse(null);
    }

    MessageTrace.@Nullable Scheduled scheduled() {
        return only(MessageTrace.Scheduled.class).findAny().orElse(null);
    }

    Map<UUID, List<MessageTrace.Stepped>> stepsBySubscription() {
        Map<UUID, List<MessageTrace.Stepped>> steps = only(MessageTrace.Stepped.class)
                .sorted(IN_ORDER)
                .collect(Collectors.groupingBy(
                        MessageTrace.Stepped::subscription,
                        LinkedHashMap::new,
                        Collectors.toCollection(ArrayList::new)));
        only(MessageTrace.Emptied.class).forEach(emptied -> {
            List<MessageTrace.Stepped> own = steps.get(emptied.subscription());
            MessageTrace.Stepped current = own == null ? null : currentStep(own);
            if (own != null
                    && current != null
                    && current.step().stage().isKept()
                    && current.atMillis() <= emptied.atMillis()) {
                own.add(new MessageTrace.Stepped(
                        current.topic(),
                        current.subscription(),
                        emptied.atMillis(),
                        TraceStep.of(Stage.DISCARDED, "on request")));
            }
        });
        return steps;
    }

    /** The step that says where a copy is now: a redrive that fails leaves it where it was. Null if there are none. */
    static MessageTrace.@Nullable Stepped currentStep(List<MessageTrace.Stepped> steps) {
        return steps.stream()
                .reduce((current, next) ->
                        next.step().isFailedRedrive() && current.step().stage().canBeRedriven() ? current : next)
                .orElse(null);
    }

    private <T extends MessageTrace> Stream<T> only(Class<T> type) {
        return all.stream().filter(type::isInstance).map(type::cast);
    }
}
