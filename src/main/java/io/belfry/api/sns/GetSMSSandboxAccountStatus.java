package io.belfry.api.sns;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.common.wire.Result;
import io.vertx.core.Future;

/** The config file sets the sandbox status, which is the same for every account. */
final class GetSMSSandboxAccountStatus implements Action {
    @Override
    public Future<Result> handle(Call call) {
        return Future.succeededFuture(
                out -> out.flag("IsInSandbox", call.backend().sms().sandbox()));
    }
}
