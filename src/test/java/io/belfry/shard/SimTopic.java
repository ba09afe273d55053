package io.belfry.shard;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.model.Accepted;
import io.belfry.model.Arn;
import io.belfry.model.Content;
import io.belfry.model.Ids;
import io.belfry.model.MessageAttribute;
import io.belfry.model.Protocol;
import io.belfry.model.Publication;
import io.belfry.model.Tags;
import io.belfry.store.Body;
import io.belfry.topic.Endpoint;
import io.belfry.topic.KeptDelivery;
import io.belfry.topic.Subscribers;
import io.belfry.topic.Subscription;
import io.belfry.topic.Topic;
import io.belfry.topic.TopicView;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;

/** A topic in a simulation, as its users see it. */
record SimTopic(Simulation sim, Arn arn) {
    static SimTopic create(Simulation sim, String name) {
        Arn arn = SimQueue.OWNER.own("sns", name);
        sim.tell(arn, state -> state.topics().create(arn, Map.of(), Tags.NONE));
        return new SimTopic(sim, arn);
    }

    static Map<String, String> deadLettersTo(SimQueue queue) {
        return Map.of("RedrivePolicy", "{\"deadLetterTargetArn\":\"" + queue.arn() + "\"}");
    }

    SimTopic set(String name, String value) {
        sim.tell(arn, state -> in(state).configure(in(state).info().settings().with(Map.of(name, value))));
        return this;
    }

    UUID subscribe(SimQueue queue, Map<String, String> attributes) {
        return request(new Endpoint(Protocol.SQS, queue.arn().toString()), attributes);
    }

    /** A confirmed HTTP subscription. */
    UUID subscribe(String address, Map<String, String> attributes) {
        UUID id = request(new Endpoint(Protocol.HTTP, address), attributes);
        confirm(id);
        return id;
    }

    UUID request(Endpoint endpoint, Map<String, String> attributes) {
        var request = new Subscribers.Request(Ids.random(sim.random), endpoint, SimQueue.OWNER, attributes);
        return sim.ask(arn, state -> in(state).subscribers().subscribe(request)).id();
    }

    void confirm(UUID id) {
        sim.tell(arn, state -> in(state).subscribers().confirm(id, Subscription.Trust.UNSIGNED, null));
    }

    void configure(UUID id, String name, String value) {
        sim.tell(arn, state -> in(state).subscribers().configure(id, name, value));
    }

    /** @param account null for the unsubscribe link */
    void unsubscribe(UUID id, String account) {
        sim.tell(arn, state -> in(state).subscribers().unsubscribe(id, account));
    }

    /** Stamps and matches a message now, as an event loop does, and gives the step that publishes it. */
    Function<ShardState, Accepted> prepare(String text) {
        Content content = contentOf(text);
        TopicView.Matches matches = sim.catalog.topics().get(arn).match(content);
        return state -> in(state).publish(Body.seal(content, Simulation.SEALER), matches);
    }

    void publishAt(String text, Instant due) {
        sim.ask(arn, state -> in(state).publishAt(Body.seal(contentOf(text), Simulation.SEALER), due.toEpochMilli()));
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

    void publish(String text) {
        publish(List.of(text));
    }

    void publish(List<String> texts) {
        var steps = texts.stream().map(this::prepare).toList();
        sim.tell(
                arn,
                state -> steps.forEach(step -> {
                    var unused = step.apply(state);
                }));
    }

    Subscription subscription(UUID id) {
        return sim.catalog.topics().get(arn).subscription(id);
    }

    List<KeptDelivery> kept(UUID id) {
        return sim.ask(arn, state -> state.topics().kept().list(Subscription.arnOf(arn, id), 100_000));
    }

    List<String> keptTexts(UUID id) {
        List<KeptDelivery> kept = kept(id);
        return sim.ask(
                arn,
                state -> kept.stream()
                        .map(each -> Simulation.textOf(state.context().bodies().get(each.bodyId())))
                        .toList());
    }

    void remove() {
        sim.tell(arn, state -> state.topics().delete(arn));
    }

    Topic in(ShardState state) {
        return state.topics().require(arn);
    }
}
