package io.belfry.server;

import io.belfry.broker.kms.OutsideKmsKeys;
import io.belfry.broker.shard.RemoteKmsKeyRegistry;
import io.belfry.broker.shard.Shards;
import io.belfry.config.KmsConfig;
import org.jspecify.annotations.Nullable;

/** Connects the KMS cipher to the first shard, and to the outside KMS if there is one. */
final class KmsWiring {
    private KmsWiring() {}

    /** To be called before the shards start. Gives what stops it. */
    static Runnable connect(Shards shards, @Nullable KmsConfig config, boolean lenient) {
        RemoteKmsKeyRegistry registry = new RemoteKmsKeyRegistry(shards);
        OutsideKmsKeys outside = config == null
                ? new OutsideKmsKeys()
                : new OutsideKmsKeys(new SdkKms(config), registry, config.refresh(), config.accounts());
        shards.catalog().kmsCipher().connect(registry, outside, lenient);
        return outside::close;
    }
}
