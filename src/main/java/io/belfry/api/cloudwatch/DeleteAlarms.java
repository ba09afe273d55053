package io.belfry.api.cloudwatch;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.common.wire.Result;
import io.belfry.model.Arn;
import io.vertx.core.Future;
import java.util.List;

final class DeleteAlarms implements Action {
    @Override
    public Future<Result> handle(Call call) {
        List<Arn> named = CloudWatch.namedAlarms(call);
        return CloudWatch.change(call, Result.NONE, alarms -> alarms.delete(named));
    }
}
