package io.belfry.api.sns;

import io.belfry.api.Access;
import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.api.Grant;
import io.belfry.broker.topic.SnsErrors;
import io.belfry.broker.topic.TopicView;
import io.belfry.common.wire.ListField;
import io.belfry.common.wire.Params;
import io.belfry.common.wire.Result;
import io.belfry.policy.access.Policy;
import io.vertx.core.Future;
import java.util.Set;

final class AddPermission implements Action {
    private static final ListField ACCOUNTS = ListField.nested("AWSAccountId");
    private static final ListField ACTIONS = ListField.nested("ActionName");
    private static final Set<String> GRANTABLE = Set.of(
            "AddPermission",
            "DeleteTopic",
            "GetDataProtectionPolicy",
            "GetTopicAttributes",
            "ListSubscriptionsByTopic",
            "ListTagsForResource",
            "Publish",
            "PutDataProtectionPolicy",
            "Receive",
            "RemovePermission",
            "SetTopicAttributes",
            "Subscribe");

    @Override
    public Future<Result> handle(Call call) {
        TopicView view = Sns.topic(call, Access.Reach.SHAREABLE_AND_ROOT);
        Params params = call.params();
        Grant grant = new Grant(Sns.required(params, "Label"), params.texts(ACCOUNTS), params.texts(ACTIONS));
        if (grant.label().isEmpty()) {
            throw SnsErrors.invalid("Label Reason: cannot be empty");
        }
        if (grant.accounts().isEmpty() || !grant.accounts().stream().allMatch(Grant::isAccount)) {
            throw SnsErrors.invalid("AWSAccountId Reason: Give one or more account ids of 12 digits");
        }
        if (grant.actions().isEmpty() || !GRANTABLE.containsAll(grant.actions())) {
            throw SnsErrors.invalid("Policy statement action out of service scope!");
        }
        return Sns.change(call, view, Result.NONE, topic -> {
            Policy policy = topic.info().effectivePolicy();
            if (policy.hasStatement(grant.label())) {
                throw SnsErrors.invalid("Statement already exists");
            }
            Sns.setAttribute(
                    topic,
                    "Policy",
                    grant.addTo(policy, "SNS:", topic.info().arn()).json());
        });
    }
}
