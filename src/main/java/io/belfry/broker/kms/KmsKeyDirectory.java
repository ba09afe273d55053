package io.belfry.broker.kms;

import io.belfry.broker.state.Directory;
import io.belfry.common.crypto.KeyWrap;
import io.belfry.model.Arn;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The built-in KMS keys and aliases, as shard 0 last committed them. Any thread may read it. */
public final class KmsKeyDirectory {
    private final Directory<KmsKey> keys = new Directory<>(key -> null);
    private final Directory<Alias> aliases = new Directory<>(Alias::key);
    private final Map<Integer, Held> byVersion = new ConcurrentHashMap<>();

    /** @param wrap null once the key is deleted */
    record Held(KmsKey key, @Nullable KeyWrap wrap) {}

    /** Deleted keys are left out. */
    public Directory<KmsKey> keys() {
        return keys;
    }

    public Directory<Alias> aliases() {
        return aliases;
    }

    /** @param name the ARN of a key or of an alias */
    public @Nullable KmsKey find(Arn name) {
        Alias alias = aliases.get(name);
        return keys.get(alias == null ? name : alias.key());
    }

    boolean isEmpty() {
        return byVersion.isEmpty();
    }

    /** The names have the form {@code alias/billing}. */
    List<String> aliasNamesOf(Arn key) {
        return aliases.referringTo(key, "").stream()
                .map(alias -> alias.arn().resource())
                .toList();
    }

    @Nullable
    Held version(int id) {
        return byVersion.get(id);
    }

    void publish(KmsKey key) {
        boolean deleted = key.lifecycle().state() == KmsKeyLifecycle.State.DELETED;
        for (KmsKey.Version version : key.versions()) {
            Held before = byVersion.get(version.id());
            KeyWrap wrap = deleted ? null : before == null ? new KeyWrap(version.id(), version.secret()) : before.wrap;
            byVersion.put(version.id(), new Held(key, wrap));
        }
        if (deleted) {
            keys.remove(key.arn());
        } else {
            keys.put(key.arn(), key);
        }
    }
}
