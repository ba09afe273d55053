package io.belfry.api;

import io.belfry.api.Access.Reach;
import io.belfry.api.ResourceLink.Need;
import io.belfry.broker.mobile.DeviceArn;
import io.belfry.broker.queue.QueueInfo;
import io.belfry.broker.queue.QueueSettings;
import io.belfry.broker.queue.RedrivePolicy;
import io.belfry.broker.queue.TopicSendCheck;
import io.belfry.broker.topic.Endpoint;
import io.belfry.broker.topic.TopicView;
import io.belfry.delivery.lambda.Functions;
import io.belfry.model.Arn;
import io.belfry.monitoring.logs.LogGroup;
import io.belfry.policy.access.AccessRequest;
import io.belfry.policy.access.Policy;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Checks each kind of {@link ResourceLink} for one call. An action asks only about the links that it adds, in the step
 * that makes the change and before it changes anything. Any thread may do so.
 */
public record ResourceLinks(Call call) {
    /** @param before null for a new queue */
    public void requireForQueue(Arn source, @Nullable QueueSettings before, QueueSettings after) {
        RedrivePolicy redrive = after.redrive();
        RedrivePolicy old = before == null ? null : before.redrive();
        if (redrive == null || (old != null && old.deadLetterQueue().equals(redrive.deadLetterQueue()))) {
            return;
        }
        QueueInfo target = call.catalog().queues().get(redrive.deadLetterQueue());
        // A queue without a RedriveAllowPolicy takes all dead letters, but that is no consent by its owner.
        boolean admitted = target != null
                && target.settings().redriveAllow() != null
                && target.settings().takesDeadLettersOf(source);
        requireQueue(redrive.deadLetterQueue(), admitted, "the target's RedriveAllowPolicy admits the source");
    }

    public void requireForEndpoint(Arn topic, Endpoint endpoint) {
        switch (endpoint.protocol()) {
            case SQS -> requireQueueOfTopic(topic, Arn.parse(endpoint.address()));
            case LAMBDA -> requireFunction(topic, Arn.parse(endpoint.address()));
            case FIREHOSE ->
                requireConfigured(
                        topic, Arn.parse(endpoint.address()), "firehose:PutRecord", "firehose:PutRecordBatch");
            case APPLICATION ->
                requirePublish(DeviceArn.parse(Arn.parse(endpoint.address())).arn());
            case SMS -> requirePublish(call.caller().own("sms", "*"));
            case HTTP, HTTPS, EMAIL, EMAIL_JSON -> {
                // These get nothing until they have confirmed.
            }
        }
    }

    /** For a subscription's queue, and for its dead-letter queue. */
    public void requireQueueOfTopic(Arn topic, Arn queue) {
        QueueInfo target = call.catalog().queues().get(queue);
        boolean admitted = target != null && TopicSendCheck.denial(target, topic, call.nowMillis()) == null;
        requireQueue(queue, admitted, "the queue's policy admits the topic");
    }

    public void requireForAlarm(Arn alarm, Arn topic) {
        requireTopic(AccessRequest.fromAlarm(alarm, topic, call.nowMillis()));
    }

    /**
     * Checks the attributes of a topic, a platform application or an account's SMS settings. An attribute that names a
     * role turns on status logs. An application's attribute may also name a topic for its events.
     *
     * @param source the topic, or the direct topic of the application or of the SMS settings
     */
    public void requireForAttributes(Arn source, Map<String, String> before, Map<String, String> given) {
        given.forEach((name, value) -> {
            if (value.isEmpty() || value.equals(before.get(name))) {
                return;
            }
            Arn named = Arn.tryParse(value);
            if (name.endsWith("FeedbackRoleArn") || name.equals("DeliveryStatusIAMRole")) {
                requireStatusLog(source, !name.contains("Failure"), named);
            } else if (name.startsWith("Event") && named != null) {
                requireTopic(AccessRequest.fromApplication(source, named, call.nowMillis()));
            }
        });
    }

    private void requireQueue(Arn queue, boolean admitted, String howToAdmit) {
        QueueInfo info = call.catalog().queues().get(queue);
        PolicyResource target = info == null ? missing(queue) : PolicyResource.of(info);
        require(new ResourceLink(
                new Need("sqs:SendMessage", Reach.SHAREABLE, target),
                List.of(new Need("sqs:SetQueueAttributes", Reach.ROOT, target)),
                admitted,
                howToAdmit));
    }

    /** @param publish the request that the service will make */
    private void requireTopic(AccessRequest publish) {
        TopicView view = call.catalog().topics().get(publish.resource());
        PolicyResource target = view == null ? missing(publish.resource()) : PolicyResource.of(view.info());
        Policy policy = target.policy();
        require(new ResourceLink(
                new Need("SNS:Publish", Reach.SHAREABLE, target),
                List.of(new Need("SNS:SetTopicAttributes", Reach.SHAREABLE_AND_ROOT, target)),
                policy != null && policy.singlesOut(publish.withResourceTags(target.tags())),
                "the topic's policy admits " + publish.service()));
    }

    /** Any qualifier leads to the same function, so the function is what must be allowed. A Deny of either holds. */
    private void requireFunction(Arn topic, Arn endpoint) {
        String invoke = "lambda:InvokeFunction";
        requireConfigured(
                topic, Arn.parse(Functions.withoutQualifier(endpoint.toString())), invoke, "lambda:AddPermission");
        require(new ResourceLink(onPlain(invoke, endpoint), List.of(), true, null));
    }

    /** For a function or a stream. Its only policy is its list of topics in the config file. */
    private void requireConfigured(Arn topic, Arn target, String action, String equivalent) {
        require(new ResourceLink(
                onPlain(action, target),
                List.of(onPlain(equivalent, target)),
                call.backend().access().resources().lists(target, topic),
                "the config file lists the topic under the target's 'topics'"));
    }

    private void requirePublish(Arn deviceOrPhones) {
        require(new ResourceLink(onPlain("SNS:Publish", deviceOrPhones), List.of(), false, null));
    }

    /** AWS asks for iam:PassRole here. That is enough, since the source can write to no group but its own. */
    private void requireStatusLog(Arn source, boolean delivered, @Nullable Arn role) {
        require(new ResourceLink(
                onPlain("logs:PutLogEvents", LogGroup.streamOf(LogGroup.arnFor(source, delivered))),
                role == null ? List.of() : List.of(onPlain("iam:PassRole", role)),
                false,
                null));
    }

    private void require(ResourceLink link) {
        call.permit().require(link);
    }

    private static Need onPlain(String action, Arn resource) {
        return new Need(action, Reach.OWNER, PolicyResource.plain(resource));
    }

    /** The resource may be created later with any tags, so its tags are unknown. */
    private static PolicyResource missing(Arn arn) {
        return new PolicyResource(arn, null, null);
    }
}
