package io.belfry.api.kms;

import io.belfry.api.Call;
import io.belfry.broker.kms.KmsKeyNames;
import io.belfry.broker.kms.KmsKeyStore;
import io.belfry.common.wire.Result;
import io.belfry.model.Arn;
import io.belfry.model.ErrorCode;
import io.vertx.core.Future;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * Steps shared by the actions that change an alias. Each needs permission on the alias and on the KMS keys involved.
 */
final class Aliases {
    private static final Pattern NAME = Pattern.compile("alias/[a-zA-Z0-9/_-]{1,250}");

    private Aliases() {}

    static Arn named(Call call) {
        String name = Kms.required(call.params(), "AliasName");
        if (!NAME.matcher(name).matches()) {
            throw Kms.invalid(
                    "AliasName", "be \"alias/\" and then 1 to 250 letters, digits, slashes, underscores and hyphens");
        }
        if (name.startsWith(KmsKeyNames.RESERVED)) {
            throw ErrorCode.KMS_INVALID_ALIAS_NAME.with(
                    "Aliases that begin with " + KmsKeyNames.RESERVED + " are reserved.");
        }
        Arn alias = call.caller().own("kms", name);
        call.permit().require(alias);
        return alias;
    }

    static Arn target(Call call) {
        return Kms.find(call, Kms.ownKey(call, "TargetKeyId")).arn();
    }

    /** The alias must exist, and the KMS key that it now points to must allow the call. */
    static Arn existing(Call call) {
        Arn alias = named(call);
        Kms.find(call, alias);
        return alias;
    }

    static Future<Result> change(Call call, Consumer<KmsKeyStore> change) {
        return call.shards().tellFirst(state -> change.accept(state.kmsKeys())).map(Result.EMPTY);
    }
}
