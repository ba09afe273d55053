package io.belfry.api.kms;

import static java.util.Objects.requireNonNull;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.broker.kms.KmsKeyLifecycle;
import io.belfry.common.wire.Result;
import io.vertx.core.Future;

final class ScheduleKeyDeletion implements Action {
    @Override
    public Future<Result> handle(Call call) {
        int days = Kms.bounded(call.params(), "PendingWindowInDays", 7, 30, 30);
        return Kms.change(
                        call,
                        (key, context) -> Kms.living(key)
                                .withLifecycle(
                                        key.lifecycle().endingAt(KmsKeyLifecycle.Deadline.inDays(days, context))))
                .map(key -> out -> {
                    out.text("KeyId", key.arn().toString());
                    out.timestamp(
                            "DeletionDate",
                            requireNonNull(key.lifecycle().deletion()).shownMillis());
                    out.text("KeyState", KeyMetadata.stateOf(key));
                    out.number("PendingWindowInDays", days);
                });
    }
}
