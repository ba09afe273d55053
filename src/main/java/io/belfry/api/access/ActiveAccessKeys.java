package io.belfry.api.access;

import io.belfry.api.sigv4.AccessKey;
import io.belfry.common.model.SetupException;
import io.belfry.common.model.Tags;
import io.belfry.config.Accounts;
import io.belfry.policy.access.Identity;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The keys that are in force: those declared, and what the first shard has committed.  */
final class ActiveAccessKeys {
    private final Map<String, AccessKeyInfo> byId = new ConcurrentHashMap<>();
    private final Map<String, Identity.User> declaredUsers = new HashMap<>();
    private final Set<String> revoked = new HashSet<>();

    /** @param root the default account's, from the environment or the credentials file */
    ActiveAccessKeys(@Nullable AccessKey root, Accounts accounts) {
        if (root != null) {
            byId.put(root.id(), new AccessKeyInfo(root, AccessKeyInfo.Origin.START, null));
        }
        for (Accounts.Holder holder : accounts.holders()) {
            if (holder.identity() instanceof Identity.User user) {
                declaredUsers.put(user.account() + '/' + user.name(), user);
            }
            holder.keys().forEach(key -> declare(new AccessKey(key.id(), key.secret(), holder.identity())));
        }
    }

    @Nullable
    AccessKeyInfo find(String id) {
        return byId.get(id);
    }

    Collection<AccessKeyInfo> all() {
        return byId.values();
    }

    Identity.@Nullable User declared(String account, @Nullable String user) {
        return user == null ? null : declaredUsers.get(account + '/' + user);
    }

    /** The config file has the say over the users that it declares. */
    Identity identityOf(StoredPrincipal holder) {
        String user = holder.user();
        if (user == null) {
            return new Identity.Root(holder.account());
        }
        Identity.User declared = declared(holder.account(), user);
        return declared != null ? declared : Identity.User.of(holder.account(), user, holder.policies(), Tags.NONE);
    }

    synchronized void show(StoredPrincipal holder) {
        Identity identity = identityOf(holder);
        revoked.addAll(holder.revoked());
        for (StoredPrincipal.Secret stored : holder.keys()) {
            if (revoked.contains(stored.id())) {
                continue;
            }
            AccessKeyInfo key = new AccessKeyInfo(
                    new AccessKey(stored.id(), stored.secret(), identity),
                    AccessKeyInfo.Origin.COMMAND,
                    stored.createdAtMillis());
            // A key that is copied into the config file or the environment is what it is declared to be.
            byId.merge(
                    stored.id(),
                    key,
                    (old, changed) ->
                            old.origin() != AccessKeyInfo.Origin.COMMAND || old.equals(changed) ? old : changed);
        }
        holder.revoked().forEach(this::remove);
    }

    void remove(String id) {
        byId.remove(id);
    }

    private void declare(AccessKey key) {
        if (byId.putIfAbsent(key.id(), new AccessKeyInfo(key, AccessKeyInfo.Origin.CONFIG, null)) != null) {
            throw new SetupException("The config file gives the root key's id, " + key.id() + ", to another key.");
        }
    }
}
