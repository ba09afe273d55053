package io.belfry.topic;

import static java.util.Objects.requireNonNull;

import io.belfry.meter.Meters;
import io.belfry.meter.SubscriptionCount;
import io.belfry.model.Arn;
import io.belfry.model.ErrorCode;
import io.belfry.model.Form;
import io.belfry.model.Tags;
import io.belfry.queue.Acceptance;
import io.belfry.queue.Parcel;
import io.belfry.queue.Post;
import io.belfry.state.Directory;
import io.belfry.state.ShardContext;
import io.belfry.store.Keys;
import io.belfry.store.Kind;
import io.belfry.store.RecordReader;
import io.belfry.store.Transaction;
import io.belfry.trace.Stage;
import io.belfry.trace.Step;
import io.belfry.trace.Traces;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A shard's topics: making and removing them, and taking back what queues refuse. */
public final class Topics {
    private final ShardContext context;
    private final TopicServices services;
    private final Directory<TopicView> directory;
    private final Map<Arn, Topic> byArn = new HashMap<>();

    public Topics(
            ShardContext context,
            Post post,
            Outlets outlets,
            Directory<TopicView> directory,
            DirectTopic.Failures directFailures) {
        this.context = context;
        this.directory = directory;
        Traces traces = new Traces(context.sealer(), outlets.traceBytes);
        Reporter reporter = new Reporter(context, directory, outlets.meters, outlets.statusLog, traces);
        KeptDeliveries kept = new KeptDeliveries(context, reporter, owner -> KeptBudget.dropsOldest(directory, owner));
        this.services = new TopicServices(
                context,
                post,
                outlets.dispatcher,
                new DeliverySlots(context, outlets.shards),
                kept,
                reporter,
                directFailures);
    }

    /** Where deliveries, and the news of them, go. */
    public record Outlets(Dispatcher dispatcher, StatusLog statusLog, Meters meters, long traceBytes, int shards) {}

    /** @param owned whether a topic belongs on this shard */
    public void restore(Predicate<Arn> owned) {
        Transaction transaction = context.transaction();
        Map<Long, Topic> byId = new HashMap<>();
        transaction.forEach(Kind.TOPIC.prefix(), row -> {
            Topic topic = open(TopicInfo.decode(new RecordReader(row.value())));
            topic.restoreArchive();
            byId.put(topic.info().id(), topic);
        });
        transaction.spacesOf(Kind.SCHEDULED).stream()
                .map(byId::get)
                .filter(Objects::nonNull)
                .forEach(topic -> topic.schedule().restore());
        Map<Long, Long> waiting = new HashMap<>();
        transaction.forEach(
                Kind.DELIVERY_COUNT.prefix(),
                row -> waiting.put(Keys.spaceOf(row.key()), new RecordReader(row.value()).number()));
        transaction.forEach(Kind.SUBSCRIPTION.prefix(), row -> {
            // Those of a deleted topic are still waiting for the reaper.
            Topic topic = byId.get(Keys.spaceOf(row.key()));
            if (topic != null) {
                Subscription subscription =
                        Subscription.decode(new RecordReader(context.sealer().open(row.value())));
                topic.subscribers()
                        .restore(
                                subscription.under(topic.info().arn()), waiting.getOrDefault(subscription.space(), 0L));
            }
        });
        services.kept().restore(owned);
        correctMeters(owned);
        byArn.forEach((arn, topic) -> directory.put(arn, topic.view()));
        directory.removeIf(arn -> owned.test(arn) && !byArn.containsKey(arn));
    }

    public KeptDeliveries kept() {
        return services.kept();
    }

    /** Whether an attempt awaits its answer. */
    public boolean areDelivering() {
        return !services.slots().areFree();
    }

    public Traces traces() {
        return services.reporter().traces();
    }

    public Redelivery redelivery() {
        return new Redelivery(services);
    }

    public StoredSearch storedSearch() {
        return new StoredSearch(services);
    }

    public @Nullable Topic find(Arn arn) {
        return byArn.get(arn);
    }

    public Topic require(Arn arn) {
        Topic topic = byArn.get(arn);
        if (topic == null) {
            throw SnsErrors.noSuchTopic();
        }
        return topic;
    }

    /** Succeeds for a topic that exists, as long as it has the given attributes and tags. */
    public void create(Arn arn, Map<String, String> attributes, Tags tags) {
        TopicSettings defaults = TopicSettings.defaults(arn.isFifo());
        TopicSettings settings = SnsErrors.readingAttributes(() -> defaults.with(attributes));
        Topic existing = byArn.get(arn);
        if (existing == null) {
            Topic topic = open(new TopicInfo(arn, context.nextNumber(), defaults, tags, 0, 0));
            topic.configure(settings);
            context.afterCommit(() -> directory.put(arn, topic.view()));
        } else if (!AttributeValues.agree(
                existing.info().settings().attributes(), settings.attributes(), attributes.keySet())) {
            throw SnsErrors.invalid("Attributes Reason: Topic already exists with different attributes");
        } else if (!existing.info()
                .tags()
                .pairs()
                .entrySet()
                .containsAll(tags.pairs().entrySet())) {
            throw SnsErrors.invalid("Tags Reason: Topic already exists with different tags");
        }
    }

    /** Its waiting and kept deliveries go with it. */
    public void delete(Arn arn) {
        Topic topic = byArn.get(arn);
        if (topic == null) {
            return;
        }
        if (topic.archive() != null) {
            throw ErrorCode.INVALID_STATE.with("Invalid state: Cannot delete a topic with an ArchivePolicy");
        }
        destroy(topic);
    }

    /** Deletes the topics that another shard has copies of. */
    public void evict(Predicate<Arn> foreign) {
        for (Topic topic : List.copyOf(byArn.values())) {
            if (foreign.test(topic.info().arn())) {
                Archive archive = topic.archive();
                if (archive != null) {
                    archive.destroy();
                }
                destroy(topic);
            }
        }
    }

    private void destroy(Topic topic) {
        Arn arn = topic.info().arn();
        topic.destroy();
        services.kept().discardAllOf(arn);
        context.transaction()
                .forEach(
                        Kind.REDRIVE.key(arn + ":"),
                        row -> context.transaction().delete(row.key()));
        byArn.remove(arn);
        context.transaction().delete(Kind.TOPIC.key(arn.toString()));
        Map<Arn, Meters.TopicMeters> meters = services.reporter().meters().topics();
        meters.remove(arn);
        context.afterCommit(() -> {
            directory.remove(arn);
            // The rest of the turn may have counted for it once more, or made a new topic of its name.
            if (!byArn.containsKey(arn)) {
                meters.remove(arn);
            }
        });
    }

    /** Reports what a queue on this shard did with a topic's parcel, whichever shard the topic is on. */
    public void report(Parcel parcel, Parcel.FromTopic origin, Acceptance acceptance) {
        boolean deadLetter = origin.failure() != null;
        Step step;
        if (acceptance instanceof Acceptance.Refused refused) {
            Stage refusal = deadLetter ? Stage.DEAD_LETTER_REFUSED : Stage.REFUSED;
            step = Step.of(refused.passing() ? Stage.WAITING : refusal, refused.reason());
        } else if (deadLetter) {
            step = Step.of(Stage.DEAD_LETTERED, "to " + parcel.queue() + ", because " + origin.failure());
        } else if (acceptance instanceof Acceptance.Duplicate) {
            step = Step.of(
                    Stage.DUPLICATE,
                    "the queue had "
                            + (origin.attempts() == Parcel.FromTopic.LATE
                                    ? "this very message"
                                    : "the deduplication id " + parcel.header().deduplicationId())
                            + " within five minutes");
        } else {
            step = origin.attempts() == 1 ? Step.FIRST_DELIVERY : Step.of(Stage.DELIVERED, "");
        }
        services.report(parcel.bodyId(), parcel.header().form(), step);
    }

    public void reportDiscarded(long bodyId, Form form, String reason) {
        services.report(bodyId, form, Step.of(Stage.DISCARDED, reason));
    }

    /** A subscribed queue, or a dead-letter queue, refused the parcel. */
    public void takeBack(Parcel parcel, Parcel.FromTopic origin, String refusal) {
        Topic topic = byArn.get(origin.arn());
        if (topic == null) {
            return;
        }
        Form form = parcel.header().form();
        UUID id = requireNonNull(form.subscriptionId());
        Subscriber subscriber = topic.subscribers().find(id);
        if (origin.failure() == null && subscriber != null) {
            subscriber.giveUp(parcel.bodyId(), form, origin.attempts(), refusal);
        } else if (!form.isConfirmation()) {
            String reason = origin.failure() == null
                    ? refusal
                    : origin.failure() + "; its dead-letter queue refused it too: " + refusal;
            services.kept()
                    .keep(Subscription.arnOf(origin.arn(), id), parcel.bodyId(), form, origin.attempts(), reason);
        }
    }

    /** Meters outlive a reload, and may show what a failed commit changed, or miss it. */
    private void correctMeters(Predicate<Arn> owned) {
        Map<Arn, Meters.TopicMeters> meters = services.reporter().meters().topics();
        meters.keySet().removeIf(arn -> owned.test(arn) && !byArn.containsKey(arn));
        meters.forEach((arn, ofTopic) -> {
            Topic topic = byArn.get(arn);
            if (topic != null) {
                ofTopic.subscriptions()
                        .keySet()
                        .removeIf(id -> topic.subscribers().find(id) == null);
                // Each subscription that has deliveries waiting sets these again in its first turn.
                ofTopic.subscriptions().values().forEach(meter -> {
                    meter.set(SubscriptionCount.WAITING, 0);
                    meter.set(SubscriptionCount.BREAKER_OPEN, 0);
                });
            }
        });
    }

    private Topic open(TopicInfo info) {
        Topic topic = new Topic(services, info);
        byArn.put(info.arn(), topic);
        return topic;
    }
}
