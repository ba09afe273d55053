package io.belfry.broker.kms;

import io.belfry.model.Arn;

/** Parses the four ways to name a KMS key: by its id or an alias, each alone or in an ARN. */
public final class KmsKeyNames {
    public static final String KEY = "key/";
    public static final String ALIAS = "alias/";
    /** Only AWS managed keys have such aliases. */
    public static final String RESERVED = ALIAS + "aws/";

    private KmsKeyNames() {}

    /** The ARN of a key or of an alias. Any text gives an ARN, whether or not such a key exists. */
    public static Arn resolve(String keyId, String region, String account) {
        Arn given = keyId.startsWith("arn:") ? Arn.tryParse(keyId) : null;
        return given != null ? given : Arn.of("kms", region, account, keyId.startsWith(ALIAS) ? keyId : KEY + keyId);
    }

    public static boolean isAlias(Arn name) {
        return name.resource().startsWith(ALIAS);
    }

    public static String idOf(Arn key) {
        return key.resource().substring(KEY.length());
    }
}
