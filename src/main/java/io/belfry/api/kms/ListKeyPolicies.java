package io.belfry.api.kms;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.common.wire.ListField;
import io.belfry.common.wire.Result;
import io.vertx.core.Future;
import java.util.List;

final class ListKeyPolicies implements Action {
    @Override
    public Future<Result> handle(Call call) {
        Kms.key(call);
        return Future.succeededFuture(out -> {
            out.texts(ListField.nested("PolicyNames"), List.of(PolicyInput.ONLY_NAME));
            out.flag("Truncated", false);
        });
    }
}
