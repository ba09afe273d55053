package io.belfry.api.kms;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.broker.kms.Alias;
import io.belfry.broker.kms.KmsKeyDirectory;
import io.belfry.broker.kms.KmsKeyNames;
import io.belfry.broker.kms.KmsKeyStore;
import io.belfry.common.wire.Result;
import io.belfry.model.Arn;
import io.vertx.core.Future;

final class ListAliases implements Action {
    @Override
    public Future<Result> handle(Call call) {
        Arn only = call.params().text("KeyId") == null ? null : Kms.ownKey(call, "KeyId");
        KmsKeyDirectory directory = call.catalog().kmsCipher().directory();
        if (only != null && directory.find(only) == null) {
            throw KmsKeyStore.notFound(only);
        }
        return KmsPage.of(
                call,
                "Aliases",
                directory.aliases(),
                alias -> only == null || alias.key().equals(only),
                Alias::arn,
                (out, alias) -> {
                    out.text("AliasName", alias.arn().resource());
                    out.text("AliasArn", alias.arn().toString());
                    out.text("TargetKeyId", KmsKeyNames.idOf(alias.key()));
                    out.timestamp("CreationDate", alias.createdMillis());
                    out.timestamp("LastUpdatedDate", alias.updatedMillis());
                });
    }
}
