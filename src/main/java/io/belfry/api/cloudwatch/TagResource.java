package io.belfry.api.cloudwatch;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.common.wire.Result;
import io.vertx.core.Future;

final class TagResource implements Action {
    @Override
    public Future<Result> handle(Call call) {
        return CloudWatch.retag(call, tags -> CloudWatch.withGivenTags(tags, call.params()));
    }
}
