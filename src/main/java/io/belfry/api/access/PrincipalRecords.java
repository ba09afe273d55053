package io.belfry.api.access;

import io.belfry.broker.state.ShardContext;
import io.belfry.broker.state.StateMachine;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The stored users and roots with their access keys, which are on shard 0. */
record PrincipalRecords(ShardContext context) implements StateMachine {
    StoredPrincipal read(String account, @Nullable String user) {
        return StoredPrincipal.read(context.transaction(), context.sealer(), account, user);
    }

    List<StoredPrincipal> readAll() {
        return StoredPrincipal.readAll(context.transaction(), context.sealer());
    }

    void save(StoredPrincipal principal) {
        byte[] key = StoredPrincipal.keyOf(principal.account(), principal.user());
        if (principal.isEmpty()) {
            context.transaction().delete(key);
        } else {
            context.transaction().put(key, principal.sealedBy(context.sealer()));
        }
    }
}
