package io.belfry.broker.queue;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.belfry.broker.state.ShardContext;
import io.belfry.model.Arn;
import io.belfry.model.Content;
import io.belfry.model.DeliveryForm;
import io.belfry.model.Json;
import io.belfry.model.Printable;
import io.belfry.model.TextScan;
import io.belfry.policy.access.AccessRequest;
import io.belfry.policy.access.Decision;
import io.belfry.policy.access.Policy;
import io.belfry.policy.access.Refusal;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides whether a queue takes a topic's message. It makes the checks that SendMessage would make if SNS called it.
 */
public final class TopicSendCheck {
    private static final Logger LOG = LoggerFactory.getLogger(TopicSendCheck.class);

    private final ShardContext context;
    private final boolean lenientPolicies;
    private @Nullable String lastReported;

    TopicSendCheck(ShardContext context, boolean lenientPolicies) {
        this.context = context;
        this.lenientPolicies = lenientPolicies;
    }

    /** Why the queue refuses the copy, or null. */
    @Nullable
    String refusal(QueueInfo queue, Arn topic, QueueCopy copy, Content content) {
        String denial = denial(queue, topic, context.wallTime());
        if (denial != null && !lenientPolicies) {
            return toldTo(topic, queue.arn(), denial);
        }
        if (denial != null && !denial.equals(lastReported)) {
            lastReported = denial;
            LOG.warn("Delivering although AWS would not: {}", Printable.of(denial));
        }
        if (queue.settings().fifo() != null && copy.header().deduplicationId() == null) {
            return "the FIFO queue " + queue.arn() + " takes only messages from a FIFO topic";
        }
        DeliveryForm form = copy.header().form();
        int size = content.sizeAs(form);
        if (size > queue.settings().maximumMessageSize()) {
            return "the message has " + size + " bytes, above the MaximumMessageSize of " + queue.arn();
        }
        return form.isRaw() ? rawRefusal(content.forProtocol(form.protocol())) : null;
    }

    /** Why the queue's policy refuses the topic, and what would mend that; null if it does not. See {@link #toldTo}. */
    public static @Nullable String denial(QueueInfo queue, Arn topic, long nowMillis) {
        Policy policy = queue.settings().policy();
        if (policy == null) {
            return "the queue " + queue.arn() + " has no policy that lets " + topic + " send to it"
                    + remedy(queue.arn(), topic);
        }
        Decision decision = policy.evaluate(
                AccessRequest.fromTopic(topic, queue.arn(), nowMillis).withResourceTags(queue.tags()));
        if (decision.allowed()) {
            return null;
        }
        String remedy =
                decision instanceof Decision.Denied ? ". Remove or narrow that statement" : remedy(queue.arn(), topic);
        return "the policy of " + queue.arn() + " refuses " + topic + ": " + decision.describe() + remedy;
    }

    /**
     * Hides a queue's reason from a sender in another account, whose traces, logs and kept deliveries would show it.
     */
    public static String toldTo(Arn sender, Arn queue, String reason) {
        return sender.account().equals(queue.account()) ? reason : Refusal.ofAnotherAccount("the queue " + queue);
    }

    /** The queue's policy, or a new one, with a statement that admits the topic. */
    public static Policy admitting(@Nullable Policy policy, Arn queue, Arn topic) {
        return (policy == null ? Policy.emptyForQueue(queue) : policy)
                .withStatement(statement(queue, List.of(topic.toString())));
    }

    /** The policy statement that lets these topics send to the queue. */
    public static ObjectNode statement(Arn queue, Collection<String> topics) {
        ObjectNode statement = Json.object().put("Effect", "Allow");
        statement.putObject("Principal").put("Service", "sns.amazonaws.com");
        statement.put("Action", "sqs:SendMessage").put("Resource", queue.toString());
        ObjectNode condition = statement.putObject("Condition").putObject("ArnEquals");
        if (topics.size() == 1) {
            condition.put("aws:SourceArn", topics.iterator().next());
        } else {
            topics.forEach(condition.putArray("aws:SourceArn")::add);
        }
        return statement;
    }

    private static String remedy(Arn queue, Arn topic) {
        return ". This statement would allow it: " + Json.write(statement(queue, List.of(topic.toString())));
    }

    private static @Nullable String rawRefusal(Content content) {
        if (content.attributes().size() > QueueLimits.MAX_ATTRIBUTES) {
            return "raw delivery to a queue carries at most " + QueueLimits.MAX_ATTRIBUTES
                    + " attributes, and the message has " + content.attributes().size();
        }
        if (content.text().length == 0) {
            return "a queue cannot hold an empty message";
        }
        TextScan scan = content.scan();
        return scan.fitsQueues()
                ? null
                : String.format(
                        "the message has the character #x%X, which a queue cannot hold", scan.forbiddenCharacter());
    }
}
