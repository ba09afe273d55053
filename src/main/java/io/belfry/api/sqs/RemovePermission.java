package io.belfry.api.sqs;

import io.belfry.api.Access;
import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.common.wire.Result;
import io.belfry.model.Arn;
import io.belfry.policy.access.Policy;
import io.vertx.core.Future;
import java.util.Map;

final class RemovePermission implements Action {
    @Override
    public Future<Result> handle(Call call) {
        Arn arn = Sqs.queue(call, "sqs:RemovePermission", Access.Reach.ROOT).arn();
        String label = Sqs.required(call.params(), "Label");
        return call.shards()
                .tell(
                        arn,
                        Result.NONE,
                        state -> state.queues().configure(arn, settings -> {
                            Policy policy = settings.policy();
                            if (policy == null || !policy.hasStatement(label)) {
                                throw Sqs.invalid("Label", label, "can't find label.");
                            }
                            Policy rest = policy.withoutStatement(label);
                            return settings.with(Map.of("Policy", rest.statementCount() == 0 ? "" : rest.json()));
                        }));
    }
}
