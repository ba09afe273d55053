package io.belfry.broker.shard;

import io.belfry.broker.kms.KmsKey;
import io.belfry.broker.kms.KmsKeyRegistry;
import io.belfry.broker.kms.OutsideKmsKey;
import io.belfry.model.Arn;
import java.util.concurrent.CompletableFuture;

/** Asks shard 0, on whichever node it runs, to store a KMS key that is needed for the first time. */
public record RemoteKmsKeyRegistry(Shards shards) implements KmsKeyRegistry {
    private record ProvideManaged(Arn alias) implements RemoteStep<KmsKey> {
        @Override
        public KmsKey run(ShardState state) {
            return state.kmsKeys().provideManaged(alias);
        }
    }

    private record KeepOutside(String arn, byte[] encrypted) implements RemoteStep<OutsideKmsKey> {
        @Override
        public OutsideKmsKey run(ShardState state) {
            return state.kmsKeys().keepOutside(arn, encrypted);
        }
    }

    @Override
    public CompletableFuture<KmsKey> provideManaged(Arn alias) {
        return shards.send(0, new ProvideManaged(alias)).toCompletionStage().toCompletableFuture();
    }

    @Override
    public CompletableFuture<OutsideKmsKey> keepOutside(String arn, byte[] encrypted) {
        return shards.send(0, new KeepOutside(arn, encrypted))
                .toCompletionStage()
                .toCompletableFuture();
    }
}
