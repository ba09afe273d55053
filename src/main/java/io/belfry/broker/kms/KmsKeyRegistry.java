package io.belfry.broker.kms;

import io.belfry.model.Arn;
import java.util.concurrent.CompletableFuture;

/** Reaches the {@link KmsKeyStore} from wherever a KMS key is first needed. Each future completes after the commit. */
public interface KmsKeyRegistry {
    CompletableFuture<KmsKey> provideManaged(Arn alias);

    CompletableFuture<OutsideKmsKey> keepOutside(String arn, byte[] encrypted);
}
