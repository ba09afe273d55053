package io.belfry.api.admin;

import static java.util.Objects.requireNonNullElse;

import io.belfry.api.access.AccessKeys;
import io.belfry.api.sigv4.AccessKey;
import io.belfry.common.model.ErrorCode;
import io.vertx.core.Future;
import org.jspecify.annotations.Nullable;

/** Ends a key for good, wherever it came from, and with it the long polls that it has open. */
public final class RevokeAccessKey implements AdminAction<RevokeAccessKey.Request, RevokeAccessKey.Answer> {
    public static final Operation<Request, Answer> OPERATION =
            new Operation<>("RevokeAccessKey", Request.class, Answer.class);

    public record Request(@Nullable String accessKeyId) {}

    public record Answer(String accessKeyId, boolean revoked) {}

    @Override
    public Operation<Request, Answer> operation() {
        return OPERATION;
    }

    @Override
    public Future<Answer> handle(Request request, AdminCall call) {
        AccessKeys keys = call.forLookUp().access().keys();
        AccessKey key = keys.find(requireNonNullElse(request.accessKeyId, "").strip());
        if (key == null) {
            throw AccessKeys.noSuchKey();
        }
        if (!AccessKeyOwner.isManaged(call, key.account())) {
            throw ErrorCode.ACCESS_DENIED.with("The key belongs to another account.");
        }
        AccessKeyOwner holder = AccessKeyOwner.of(key.identity());
        holder.require(call);
        if (holder.user() == null) {
            AccessKeyOwner.requireRoot(call, "revoke a root's or a service's key");
        }
        call.permit().note(key.id());
        return keys.revoke(key.id()).map(new Answer(key.id(), true));
    }
}
