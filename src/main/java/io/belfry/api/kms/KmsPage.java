package io.belfry.api.kms;

import io.belfry.api.Call;
import io.belfry.api.Page;
import io.belfry.broker.state.Directory;
import io.belfry.common.wire.ListField;
import io.belfry.common.wire.Output;
import io.belfry.common.wire.Result;
import io.belfry.model.Arn;
import io.belfry.model.ErrorCode;
import io.vertx.core.Future;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;

/** A page of the caller's KMS keys or aliases. */
final class KmsPage {
    private KmsPage() {}

    static <T> Future<Result> of(
            Call call,
            String field,
            Directory<T> directory,
            Predicate<T> wanted,
            Function<T, Arn> arn,
            BiConsumer<Output, T> write) {
        int limit = Kms.bounded(call.params(), "Limit", 1, 1000, 100);
        String prefix = call.caller().own("kms", "").toString();
        String from = Page.positionIn(
                call.params().text("Marker"),
                prefix,
                () -> ErrorCode.KMS_INVALID_MARKER.with("The marker is not one that this server gave."));
        Page<T> page = Page.of(
                directory.list(prefix, from).stream().filter(wanted).iterator(), limit, arn.andThen(Arn::toString));
        return Future.succeededFuture(out -> {
            out.structs(ListField.nested(field), page.items(), write);
            out.text("NextMarker", page.nextToken());
            out.flag("Truncated", page.nextToken() != null);
        });
    }
}
