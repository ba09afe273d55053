package io.belfry.api.cloudwatch;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.common.wire.ListField;
import io.belfry.common.wire.Result;
import io.vertx.core.Future;
import java.util.List;

final class UntagResource implements Action {
    @Override
    public Future<Result> handle(Call call) {
        List<String> tagKeys = call.params().texts(ListField.nested("TagKeys"));
        return CloudWatch.retag(call, tags -> tags.without(tagKeys));
    }
}
