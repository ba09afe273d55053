package io.belfry.api.kms;

import static java.util.Objects.requireNonNullElse;

import io.belfry.api.Call;
import io.belfry.broker.kms.KmsKey;
import io.belfry.broker.kms.KmsKeyLifecycle;
import io.belfry.broker.kms.KmsKeyNames;
import io.belfry.broker.kms.KmsKeyPolicies;
import io.belfry.broker.kms.KmsKeyStore;
import io.belfry.broker.state.ShardContext;
import io.belfry.common.wire.Params;
import io.belfry.common.wire.Result;
import io.belfry.model.ApiException;
import io.belfry.model.Arn;
import io.belfry.model.Caller;
import io.belfry.model.ErrorCode;
import io.belfry.policy.access.AccessRequest;
import io.vertx.core.Future;
import java.util.function.BiFunction;

/** Steps shared by the KMS actions: finding the KMS key, checking access to it, and changing it on shard 0. */
final class Kms {
    private static final int MAX_DESCRIPTION_LENGTH = 8192;

    private Kms() {}

    /** The ARN of a KMS key or alias in the caller's region. */
    static Arn name(Call call, String parameter) {
        Caller caller = call.caller();
        Arn name = KmsKeyNames.resolve(required(call.params(), parameter), caller.region(), caller.account());
        if (!name.region().equals(caller.region())) {
            throw ErrorCode.KMS_NOT_FOUND.with(
                    "Invalid arn " + name.region() + ": the request is for " + caller.region());
        }
        return name;
    }

    /** Like {@link #name}, for the actions that accept neither an alias nor another account's KMS key. */
    static Arn ownKey(Call call, String parameter) {
        Arn arn = name(call, parameter);
        if (KmsKeyNames.isAlias(arn)) {
            throw ErrorCode.KMS_INVALID_ARN.with("Key Aliases are not supported for this operation.");
        }
        if (!arn.account().equals(call.caller().account())) {
            throw ErrorCode.KMS_ACCESS_DENIED.with(
                    "Only the account that owns " + arn + " may perform kms:" + call.action());
        }
        return arn;
    }

    /** The KMS key that {@code KeyId} names. Throws unless the caller may perform this action on it. */
    static KmsKey key(Call call) {
        return find(call, ownKey(call, "KeyId"));
    }

    static KmsKey find(Call call, Arn name) {
        KmsKey key = call.catalog().kmsCipher().directory().find(name);
        if (key == null) {
            throw KmsKeyStore.notFound(name);
        }
        return authorized(call, key);
    }

    static KmsKey authorized(Call call, KmsKey key) {
        AccessRequest request = request(call, call.permit().action(), key.arn());
        AccessRequest withTags = switch (call.action()) {
            case "TagResource" -> request.addingTags(KeyTags.read(call.params()));
            case "UntagResource" -> request.removingTags(call.params().texts(KeyTags.NAMES));
            default -> request;
        };
        call.permit()
                .enforceOwnRule(
                        key.arn(),
                        KmsKeyPolicies.refusal(
                                key, withTags, call.catalog().kmsCipher().directory()));
        return key;
    }

    static AccessRequest request(Call call, String action, Arn key) {
        return call.permit().who().request(action, key);
    }

    /** Changes the KMS key that {@code KeyId} names, and returns the changed key. */
    static Future<KmsKey> change(Call call, BiFunction<KmsKey, ShardContext, KmsKey> change) {
        Arn arn = key(call).arn();
        return call.shards()
                .askFirst(state ->
                        state.kmsKeys().save(change.apply(state.kmsKeys().require(arn), state.context())));
    }

    /** Like {@link #change}, for the actions that return nothing and refuse a KMS key that is pending deletion. */
    static Future<Result> changeLiving(Call call, BiFunction<KmsKey, ShardContext, KmsKey> change) {
        return change(call, (key, context) -> change.apply(living(key), context))
                .map(Result.EMPTY);
    }

    static KmsKey living(KmsKey key) {
        if (key.lifecycle().state() == KmsKeyLifecycle.State.PENDING_DELETION) {
            throw ErrorCode.KMS_INVALID_STATE.with(key.arn() + " is pending deletion.");
        }
        return key;
    }

    static KmsKey enabled(KmsKey key) {
        if (key.lifecycle().state() == KmsKeyLifecycle.State.DISABLED) {
            throw ErrorCode.KMS_DISABLED.with(key.arn() + " is disabled.");
        }
        return key;
    }

    static String description(String text) {
        if (text.length() > MAX_DESCRIPTION_LENGTH) {
            throw invalid("Description", "have length less than or equal to " + MAX_DESCRIPTION_LENGTH);
        }
        return text;
    }

    static String required(Params params, String name) {
        String value = params.text(name);
        if (value == null) {
            throw invalid(name, "not be null");
        }
        return value;
    }

    static int bounded(Params params, String name, int least, int most, int fallback) {
        int value = requireNonNullElse(params.integer(name), fallback);
        if (value < least || value > most) {
            throw invalid(name, "be from " + least + " to " + most);
        }
        return value;
    }

    static ApiException invalid(String name, String constraint) {
        return ErrorCode.VALIDATION_EXCEPTION.with("1 validation error detected: Value at '" + name
                + "' failed to satisfy constraint: Member must " + constraint);
    }
}
