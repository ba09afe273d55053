package io.belfry.api.admin;

import static java.util.Objects.requireNonNullElse;

import io.belfry.api.Access;
import io.belfry.api.Backend;
import io.belfry.api.Permit;
import io.belfry.api.PolicyResource;
import io.belfry.broker.backup.Backups;
import io.belfry.broker.kms.KmsCaller;
import io.belfry.broker.kms.KmsRefusal;
import io.belfry.broker.redrive.Redrives;
import io.belfry.broker.shard.Catalog;
import io.belfry.broker.shard.Shards;
import io.belfry.broker.topic.DirectTopic;
import io.belfry.broker.topic.SubscriptionName;
import io.belfry.broker.topic.TopicView;
import io.belfry.common.model.ApiException;
import io.belfry.common.model.Arn;
import io.belfry.common.model.Caller;
import io.belfry.common.model.Content;
import io.belfry.common.model.ErrorCode;
import io.belfry.common.model.Ids;
import io.belfry.storage.Body;
import java.util.Locale;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One admin request. A caller sees its own account's resources, in any region. */
public record AdminCall(Caller caller, Backend backend, Redrives redrives, Backups backups, Permit permit) {
    /** What shows a topic's messages, as a subscription would. */
    static final String READ_MESSAGES = "SNS:Subscribe";

    /** What shows a topic's subscriptions and their endpoints. */
    static final String READ_SUBSCRIPTIONS = "SNS:ListSubscriptionsByTopic";

    /** What shows how many messages a queue holds. */
    static final String READ_COUNTS = "sqs:GetQueueAttributes";

    /** What decides which messages a subscription gets, as its filter and its replay policy do. */
    static final String STEER_SUBSCRIPTION = "SNS:SetSubscriptionAttributes";

    /** As {@link Call#backend}: an action that has named no resource is checked here. */
    @Override
    public Backend backend() {
        permit.settle();
        return backend;
    }

    @Override
    public Redrives redrives() {
        permit.settle();
        return redrives;
    }

    @Override
    public Backups backups() {
        permit.settle();
        return backups;
    }

    /** Unchecked, to find the resource that decides. It must not be used to change anything. */
    Backend forLookUp() {
        return backend;
    }

    Shards shards() {
        return backend().shards();
    }

    /** Throws unless SNS or SQS would allow the action that this call amounts to. */
    void requireToo(String action, Arn resource) {
        permit.require(action, reachOf(resource), PolicyResource.find(catalog(), resource));
    }

    boolean mayToo(String action, Arn resource) {
        return permit.who()
                        .refusal(
                                action,
                                reachOf(resource),
                                PolicyResource.find(catalog(), resource),
                                UnaryOperator.identity())
                == null;
    }

    /** Whether the called action is allowed on one of the resources that it lists. */
    boolean mayCallOn(Arn resource) {
        return permit.who().refusalByIdentity(permit.action(), PolicyResource.find(catalog(), resource)) == null;
    }

    /** A topic's Deny is meant for subscribers, and must not keep its root from asking what went wrong. */
    private static Access.Reach reachOf(Arn resource) {
        return resource.service().equals("sns") ? Access.Reach.ROOT : Access.Reach.OWNER;
    }

    Catalog catalog() {
        return backend.shards().catalog();
    }

    /** If the caller may do this action to it. A name stands for the caller's own resource in the request's region. */
    Arn arn(String service, @Nullable String nameOrArn) {
        if (nameOrArn == null || nameOrArn.isEmpty()) {
            throw invalid("A name or an ARN is missing.");
        }
        // A queue may be given by its URL, while a direct topic has slashes in its name.
        String name = service.equals("sns") ? nameOrArn : nameOrArn.substring(nameOrArn.lastIndexOf('/') + 1);
        Arn arn = requireNonNullElse(Arn.tryParse(nameOrArn), caller.own(service, name));
        if (!arn.service().equals(service)) {
            throw invalid(nameOrArn + " is not an ARN of " + service.toUpperCase(Locale.ROOT) + ".");
        }
        if (!owns(arn)) {
            throw ErrorCode.ACCESS_DENIED.with(arn + " belongs to another account.");
        }
        permit.requireOfIdentity(PolicyResource.find(catalog(), arn));
        return arn;
    }

    /** A message of this topic or queue, if its key lets the caller read it. Otherwise the key's error. */
    Content read(Body body, Arn holder) {
        try {
            return catalog().kmsCipher().open(body, keyUser(holder)).content();
        } catch (KmsRefusal refusal) {
            throw refusal.at(holder);
        }
    }

    KmsCaller keyUser(Arn via) {
        return permit.who().asKeyUser(via);
    }

    /** For what belongs to no account. */
    void requireDefaultAccount(String whatBelongs) {
        if (!caller.account().equals(Caller.DEFAULT_ACCOUNT)) {
            throw ErrorCode.ACCESS_DENIED.with(whatBelongs + " to the whole server, so only the account "
                    + Caller.DEFAULT_ACCOUNT + " manages them.");
        }
    }

    boolean owns(Arn arn) {
        return arn.account().equals(caller.account());
    }

    TopicView topic(@Nullable String nameOrArn) {
        Arn arn = arn("sns", nameOrArn);
        TopicView topic = catalog().topics().get(arn);
        if (topic == null) {
            throw notFound("The topic " + arn + " does not exist.");
        }
        return topic;
    }

    /** As {@link #topic}, if the caller may also see its subscriptions. */
    TopicView topicWithSubscriptions(String nameOrArn) {
        requireToo(READ_SUBSCRIPTIONS, arn("sns", nameOrArn));
        return topic(nameOrArn);
    }

    /** Of a topic that exists; the subscription itself may have ended. */
    SubscriptionName subscription(@Nullable String text) {
        Arn arn = arn("sns", text);
        SubscriptionName name = SubscriptionName.of(arn);
        if (name == null && DirectTopic.is(arn)) {
            name = DirectTopic.subscriptionOf(arn);
        }
        if (name == null) {
            throw invalid(text + " is not a subscription's ARN, which is its topic's, a colon and an id.");
        }
        topic(name.topic().toString());
        return name;
    }

    static UUID messageId(@Nullable String text) {
        UUID id = text == null ? null : Ids.tryParse(text.strip().toLowerCase(Locale.ROOT));
        if (id == null) {
            throw invalid(text + " is not a message id, which is the UUID that Publish answered with.");
        }
        return id;
    }

    static int bounded(String name, @Nullable Integer given, int fallback, int most) {
        if (given != null && (given < 1 || given > most)) {
            throw invalid("The " + name + " must be from 1 to " + most + ".");
        }
        return requireNonNullElse(given, fallback);
    }

    static ApiException invalid(String message) {
        return ErrorCode.INVALID_PARAMETER.with(message);
    }

    static ApiException notFound(String message) {
        return ErrorCode.NOT_FOUND.with(message);
    }
}
