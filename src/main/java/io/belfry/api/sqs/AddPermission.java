package io.belfry.api.sqs;

import static java.util.Objects.requireNonNullElse;

import io.belfry.api.Access;
import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.api.Grant;
import io.belfry.broker.queue.QueueLimits;
import io.belfry.common.wire.ListField;
import io.belfry.common.wire.Params;
import io.belfry.common.wire.Result;
import io.belfry.model.Arn;
import io.belfry.model.ErrorCode;
import io.belfry.model.Ids;
import io.belfry.policy.access.Policy;
import io.vertx.core.Future;
import java.util.Map;
import java.util.Set;

final class AddPermission implements Action {
    private static final ListField ACCOUNTS = ListField.flat("AWSAccountIds", "AWSAccountId");
    private static final ListField ACTIONS = ListField.flat("Actions", "ActionName");
    private static final int MAX_ACTIONS = 7;
    private static final Set<String> SHAREABLE = Set.of(
            "*",
            "SendMessage",
            "ReceiveMessage",
            "DeleteMessage",
            "ChangeMessageVisibility",
            "GetQueueAttributes",
            "GetQueueUrl",
            "ListDeadLetterSourceQueues",
            "PurgeQueue");

    @Override
    public Future<Result> handle(Call call) {
        Arn arn = Sqs.queue(call, "sqs:AddPermission", Access.Reach.ROOT).arn();
        Params params = call.params();
        Grant grant = checked(new Grant(Sqs.required(params, "Label"), params.texts(ACCOUNTS), params.texts(ACTIONS)));
        return call.shards()
                .tell(
                        arn,
                        Result.NONE,
                        state -> state.queues().configure(arn, settings -> {
                            Policy policy = requireNonNullElse(settings.policy(), Policy.emptyForQueue(arn));
                            if (policy.hasStatement(grant.label())) {
                                throw Sqs.invalid("Label", grant.label(), "Already exists.");
                            }
                            return settings.with(Map.of(
                                    "Policy", grant.addTo(policy, "SQS:", arn).json()));
                        }));
    }

    private static Grant checked(Grant grant) {
        if (!Ids.isName(grant.label(), QueueLimits.MAX_NAME_LENGTH)) {
            throw Sqs.invalid(
                    "Label",
                    grant.label(),
                    "Can only include alphanumeric characters, hyphens, or underscores. 1 to 80 in length.");
        }
        if (grant.actions().isEmpty()) {
            throw Sqs.missing("Actions");
        }
        if (grant.accounts().isEmpty() || !grant.accounts().stream().allMatch(Grant::isAccount)) {
            throw Sqs.invalid("PrincipalId", grant.accounts(), "Unable to verify. An account id has 12 digits.");
        }
        if (grant.actions().size() > MAX_ACTIONS) {
            throw ErrorCode.OVER_LIMIT.with(
                    grant.actions().size() + " Actions were found, maximum allowed is " + MAX_ACTIONS + ".");
        }
        for (String action : grant.actions()) {
            if (!SHAREABLE.contains(action)) {
                throw Sqs.invalid(
                        "ActionName",
                        "SQS:" + action,
                        SqsApi.API.actions().containsKey(action)
                                ? "Only the queue owner is allowed to invoke this action."
                                : "Please refer to the appropriate WSDL for a list of valid actions.");
            }
        }
        return grant;
    }
}
