package io.belfry.api.sns;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.broker.topic.SnsErrors;
import io.belfry.common.wire.Result;
import io.vertx.core.Future;
import org.jspecify.annotations.Nullable;

/**
 * Belfry does not inspect messages for sensitive data. It refuses a policy, so that nobody relies on one that is not
 * enforced.
 */
final class PutDataProtectionPolicy implements Action {
    @Override
    public Future<Result> handle(Call call) {
        Sns.resource(call);
        refuseUnlessEmpty(Sns.required(call.params(), "DataProtectionPolicy"));
        return Future.succeededFuture(Result.NONE);
    }

    static void refuseUnlessEmpty(@Nullable String policy) {
        if (policy != null && !policy.isBlank()) {
            throw SnsErrors.invalid("DataProtectionPolicy Reason: Belfry does not audit, mask or block sensitive data, "
                    + "so it refuses a policy that it would not enforce");
        }
    }
}
