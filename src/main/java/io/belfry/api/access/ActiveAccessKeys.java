package io.belfry.api.access;

import io.belfry.api.sigv4.AccessKey;
import io.belfry.common.model.SetupException;
import io.belfry.common.model.Tags;
import io.belfry.config.Accounts;
import io.belfry.policy.access.Identity;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The keys that exist: those declared, and what the first shard has committed. A restore may have disabled some. */
final class ActiveAccessKeys {
    private final Map<String, AccessKeyInfo> byId = new ConcurrentHashMap<>();
    private final Map<String, Identity.User> declaredUsers = new HashMap<>();
    private final Set<String> revoked = new HashSet<>();

    private final @Nullable String environmentRootId;
    private final @Nullable AccessKey replacedRoot;
    private volatile DisabledKeys disabled = DisabledKeys.NONE;

    /**
     * @param root the default account's, from the environment or the credentials file
     * @param replacedRoot the credentials file's, where the environment gives another
     */
    ActiveAccessKeys(@Nullable AccessKey root, @Nullable AccessKey replacedRoot, Accounts accounts) {
        this.environmentRootId = root == null || replacedRoot == null ? null : root.id();
        this.replacedRoot = replacedRoot;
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

    boolean isDisabled(AccessKeyInfo info) {
        DisabledKeys now = disabled;
        String id = info.key().id();
        return now.ids().contains(id)
                || (now.allOfConfig() && info.origin() == AccessKeyInfo.Origin.CONFIG)
                || (now.environmentRoot() && id.equals(environmentRootId));
    }

    /** What stays disabled once these are enabled. A class of keys gives way to the ids that it has now, if it has any. */
    DisabledKeys enabling(DisabledKeys before, Collection<String> enabled) {
        Set<String> ids = new HashSet<>(before.ids());
        List<String> configured = all().stream()
                .filter(info -> info.origin() == AccessKeyInfo.Origin.CONFIG)
                .map(info -> info.key().id())
                .toList();
        if (before.allOfConfig()) {
            ids.addAll(configured);
        }
        if (before.environmentRoot() && environmentRootId != null) {
            ids.add(environmentRootId);
        }
        enabled.forEach(ids::remove);
        return new DisabledKeys(
                Set.copyOf(ids),
                before.allOfConfig() && configured.isEmpty(),
                before.environmentRoot() && environmentRootId == null);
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
        if (holder.isOperator()) {
            disable(holder.disabled());
        }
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

    private void disable(DisabledKeys keys) {
        disabled = keys;
        // Somebody must be able to enable the others, so the key that the restore made stands in until the next start.
        if (replacedRoot != null && (keys.environmentRoot() || keys.ids().contains(environmentRootId))) {
            byId.putIfAbsent(replacedRoot.id(), new AccessKeyInfo(replacedRoot, AccessKeyInfo.Origin.START, null));
        }
    }

    private void declare(AccessKey key) {
        if (byId.putIfAbsent(key.id(), new AccessKeyInfo(key, AccessKeyInfo.Origin.CONFIG, null)) != null) {
            throw new SetupException("The config file gives the root key's id, " + key.id() + ", to another key.");
        }
    }
}
