package io.belfry.broker.shard;

import io.belfry.broker.kms.KmsKey;
import io.belfry.broker.kms.KmsKeyRegistry;
import io.belfry.broker.kms.OutsideKmsKey;
import io.belfry.common.model.Arn;
import java.util.concurrent.CompletableFuture;

/** Has the first shard store a key that some other work turns out to need. */
public record RemoteKmsKeyRegistry(Shards shards) implements KmsKeyRegistry {
    private record ProvideManaged(Arn alias) implements RemoteStep<KmsKey> {
        @Override
        public KmsKey run(ShardState state) {
            return state.keys().provideManaged(alias);
        }
    }

    private record KeepOutside(String arn, byte[] encrypted) implements RemoteStep<OutsideKmsKey> {
        @Override
        public OutsideKmsKey run(ShardState state) {
            return state.keys().keepOutside(arn, encrypted);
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
