package io.belfry.broker.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.broker.shard.ShardState;
import io.belfry.broker.topic.Endpoint;
import io.belfry.broker.topic.KeptDelivery;
import io.belfry.broker.topic.Subscribers;
import io.belfry.broker.topic.Subscription;
import io.belfry.broker.topic.Topic;
import io.belfry.broker.topic.TopicView;
import io.belfry.common.crypto.LinkTokens;
import io.belfry.model.Accepted;
import io.belfry.model.Arn;
import io.belfry.model.Content;
import io.belfry.model.Ids;
import io.belfry.model.MessageAttribute;
import io.belfry.model.Protocol;
import io.belfry.model.Publication;
import io.belfry.model.Tags;
import io.belfry.storage.Body;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;

/** A topic in a simulation, as its users see it. */
public record SimTopic(Simulation sim, Arn arn) {
    public static SimTopic create(Simulation sim, String name) {
        Arn arn = SimQueue.OWNER.own("sns", name);
        sim.tell(arn, state -> state.topics().create(arn, Map.of(), Tags.NONE));
        return new SimTopic(sim, arn);
    }

    public static Map<String, String> deadLettersTo(SimQueue queue) {
        return Map.of("RedrivePolicy", "{\"deadLetterTargetArn\":\"" + queue.arn() + "\"}");
    }

    public SimTopic set(String name, String value) {
        sim.tell(arn, state -> in(state).configure(in(state).info().settings().with(Map.of(name, value))));
        return this;
    }

    public UUID subscribe(SimQueue queue, Map<String, String> attributes) {
        return request(new Endpoint(Protocol.SQS, queue.arn().toString()), attributes);
    }

    /** A confirmed HTTP subscription. */
    public UUID subscribe(String address, Map<String, String> attributes) {
        UUID id = request(new Endpoint(Protocol.HTTP, address), attributes);
        confirm(id);
        return id;
    }

    public UUID request(Endpoint endpoint, Map<String, String> attributes) {
        var request = new Subscribers.Request(Ids.random(sim.random), endpoint, SimQueue.OWNER, attributes);
        return sim.ask(arn, state -> in(state).subscribers().subscribe(request)).id();
    }

    public void confirm(UUID id) {
        sim.tell(arn, state -> confirm(in(state), id));
    }

    /** By the newest link, on a topic whose policy allows it. */
    public static void confirm(Topic topic, UUID id) {
        var token = new LinkTokens.Claim(id, Long.MAX_VALUE);
        topic.subscribers().confirm(token, Subscription.Trust.UNSIGNED, null, (info, subscription) -> {});
    }

    public void configure(UUID id, String name, String value) {
        sim.tell(arn, state -> in(state).subscribers().configure(id, name, value, SimQueue.INITIATOR));
    }

    /** @param account null for the unsubscribe link */
    public void unsubscribe(UUID id, String account) {
        sim.tell(arn, state -> in(state).subscribers().unsubscribe(id, account));
    }

    /** Stamps and matches a message now, as an event loop does, and gives the step that publishes it. */
    public Function<ShardState, Accepted> prepare(String text) {
        Content content = contentOf(text);
        TopicView.Matches matches = sim.catalog.topics().get(arn).match(content);
        return state -> in(state).publish(Body.seal(content, Simulation.SEALER), matches);
    }

    public void publishAt(String text, Instant due) {
        sim.ask(arn, state -> in(state).publishAt(Body.seal(contentOf(text), Simulation.SEALER), due.toEpochMilli()));
    }

    public void publishAfter(String text, Duration delay) {
        sim.ask(arn, state -> in(state).publishAfter(Body.seal(contentOf(text), Simulation.SEALER), delay.toMillis()));
    }

    private Content contentOf(String text) {
        String fifoId = arn.isFifo() ? text : null;
        Publication publication = new Publication(
                arn,
                Ids.random(sim.random),
                sim.clock.wallMillis(),
                null,
                1,
                true,
                arn.isFifo() ? "group" : null,
                fifoId,
                Map.of());
        List<MessageAttribute> attributes = List.of(new MessageAttribute.Text("text", "String", text));
        return new Content(text.getBytes(UTF_8), attributes, Publication.SENDER_ID, null, publication);
    }

    public void publish(String text) {
        publish(List.of(text));
    }

    public void publish(List<String> texts) {
        var steps = texts.stream().map(this::prepare).toList();
        sim.tell(
                arn,
                state -> steps.forEach(step -> {
                    var unused = step.apply(state);
                }));
    }

    public Subscription subscription(UUID id) {
        return sim.catalog.topics().get(arn).subscription(id);
    }

    public List<KeptDelivery> kept(UUID id) {
        return sim.ask(arn, state -> state.topics().kept().list(Subscription.arnOf(arn, id), 100_000));
    }

    public List<String> keptTexts(UUID id) {
        List<KeptDelivery> kept = kept(id);
        return sim.ask(
                arn,
                state -> kept.stream()
                        .map(each -> Simulation.textOf(state.context().bodies().get(each.bodyId())))
                        .toList());
    }

    public void remove() {
        sim.tell(arn, state -> state.topics().delete(arn));
    }

    public Topic in(ShardState state) {
        return state.topics().require(arn);
    }
}
