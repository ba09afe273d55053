package io.belfry.server.provision;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.belfry.broker.queue.Queue;
import io.belfry.broker.queue.QueueSettings;
import io.belfry.broker.queue.Queues;
import io.belfry.broker.queue.TopicSendCheck;
import io.belfry.broker.shard.RemoteStep;
import io.belfry.broker.shard.ShardState;
import io.belfry.model.Arn;
import io.belfry.model.Json;
import io.belfry.model.Tags;
import io.belfry.policy.access.AccessRequest;
import io.belfry.policy.access.Elements;
import io.belfry.policy.access.Policy;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Makes a queue if it is missing, and sets these attributes and tags. Its other attributes and tags stay.
 *
 * @param topics the topics that its policy must admit
 */
record EnsureQueue(Arn arn, Map<String, String> attributes, Map<String, String> tags, List<Arn> topics)
        implements RemoteStep<Boolean> {
    private static final String STATEMENT = "BelfryConfigTopics";

    @Override
    public Boolean run(ShardState state) {
        Queues queues = state.queues();
        Queue queue = queues.find(arn);
        QueueSettings before = queue == null
                ? QueueSettings.defaults(arn.isFifo())
                : queue.info().settings();
        QueueSettings wanted =
                admitting(before.with(attributes), state.context().wallTime());
        Tags tagsBefore = queue == null ? Tags.NONE : queue.info().tags();
        Tags wantedTags = Provisioner.merged(tagsBefore, tags);
        if (queue == null) {
            queues.create(arn, wanted.attributes(), wantedTags);
            return true;
        }
        if (!wanted.attributes().equals(before.attributes())) {
            queues.configure(arn, settings -> wanted);
        }
        if (!wantedTags.equals(tagsBefore)) {
            queues.retag(arn, current -> wantedTags);
        }
        return true;
    }

    /** All topics share one statement, as a policy can have only 20. */
    private QueueSettings admitting(QueueSettings settings, long nowMillis) {
        Policy policy = requireNonNullElse(settings.policy(), Policy.emptyForQueue(arn));
        Set<String> sources = topics.stream()
                .filter(topic -> !policy.evaluate(AccessRequest.fromTopic(topic, arn, nowMillis))
                        .allowed())
                .map(Arn::toString)
                .collect(Collectors.toCollection(TreeSet::new));
        if (sources.isEmpty()) {
            return settings;
        }
        ObjectNode document = (ObjectNode) Json.parse(policy.json());
        JsonNode given = document.path("Statement");
        ArrayNode statements = document.putArray("Statement");
        for (JsonNode statement : Elements.oneOrMany(given)) {
            if (statement.path("Sid").asText().equals(STATEMENT)) {
                Elements.oneOrMany(statement.at("/Condition/ArnEquals/aws:SourceArn"))
                        .forEach(source -> sources.add(source.asText()));
            } else {
                statements.add(statement);
            }
        }
        statements.add(TopicSendCheck.statement(arn, sources).put("Sid", STATEMENT));
        return settings.with(Map.of("Policy", Json.write(document)));
    }
}
