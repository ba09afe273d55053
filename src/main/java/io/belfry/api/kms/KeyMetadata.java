package io.belfry.api.kms;

import io.belfry.broker.kms.KmsKey;
import io.belfry.broker.kms.KmsKeyLifecycle;
import io.belfry.common.wire.ListField;
import io.belfry.common.wire.Output;
import io.belfry.common.wire.Result;
import java.util.List;
import java.util.Map;

/** A KMS key as CreateKey and DescribeKey show it. */
record KeyMetadata(KmsKey key) implements Result {
    static final String SYMMETRIC = "SYMMETRIC_DEFAULT";
    /** The properties that all of Belfry's KMS keys have. CreateKey refuses other values. */
    static final Map<String, String> FIXED = Map.of(
            "KeyUsage",
            "ENCRYPT_DECRYPT",
            "KeySpec",
            SYMMETRIC,
            "CustomerMasterKeySpec",
            SYMMETRIC,
            "Origin",
            "AWS_KMS");

    static String stateOf(KmsKey key) {
        return switch (key.lifecycle().state()) {
            case ENABLED -> "Enabled";
            case DISABLED -> "Disabled";
            case PENDING_DELETION, DELETED -> "PendingDeletion";
        };
    }

    @Override
    public void writeTo(Output answer) {
        answer.struct("KeyMetadata", out -> {
            out.text("AWSAccountId", key.arn().account());
            out.text("KeyId", key.id());
            out.text("Arn", key.arn().toString());
            out.timestamp("CreationDate", key.lifecycle().createdMillis());
            out.flag("Enabled", key.lifecycle().state() == KmsKeyLifecycle.State.ENABLED);
            out.text("Description", key.description());
            out.text("KeyState", stateOf(key));
            KmsKeyLifecycle.Deadline deletion = key.lifecycle().deletion();
            if (deletion != null) {
                out.timestamp("DeletionDate", deletion.shownMillis());
            }
            out.text("KeyManager", key.managed() ? "AWS" : "CUSTOMER");
            FIXED.forEach(out::text);
            out.texts(ListField.nested("EncryptionAlgorithms"), List.of(SYMMETRIC));
            out.flag("MultiRegion", false);
        });
    }
}
