package io.belfry.broker.kms;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.belfry.common.crypto.KeyWrap;
import io.belfry.common.model.Arn;
import io.belfry.policy.access.AllowedAccounts;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The keys of an outside KMS. A scheduler does all the asking, so every method here returns at once. */
public final class OutsideKmsKeys {

    private final @Nullable Link link;
    /** Which key a name stands for, and whether it may still encrypt. */
    private final Map<String, KmsProbe<OutsideKmsKey>> byName = new ConcurrentHashMap<>();
    /** A key's secret, for as long as it will decrypt that. */
    private final Map<Integer, Held> byId = new ConcurrentHashMap<>();

    private final Set<KmsProbe<?>> awaited = ConcurrentHashMap.newKeySet();

    /** Runs tasks later, on threads that may block. */
    @FunctionalInterface
    public interface Scheduler {
        void after(long millis, Runnable task);
    }

    private record Held(Arn arn, KmsProbe<KeyWrap> probe) {}

    private record Link(
            OutsideKms kms,
            KmsKeyRegistry registry,
            long refreshMillis,
            Scheduler scheduler,
            AllowedAccounts accounts) {}

    /** For a server that is given no outside KMS, though it may have messages from a time when it was. */
    public OutsideKmsKeys() {
        link = null;
    }

    public OutsideKmsKeys(
            OutsideKms kms, KmsKeyRegistry registry, Duration refresh, AllowedAccounts accounts, Scheduler scheduler) {
        link = new Link(kms, registry, refresh.toMillis(), scheduler, accounts);
    }

    boolean isConfigured() {
        return link != null;
    }

    /** Whether some stored message may be unreadable only for now. */
    boolean awaitsAny() {
        return !awaited.isEmpty();
    }

    /** Why the account's topics and queues may not name an outside key. Null if they may, or if there is no such KMS. */
    @Nullable
    String refusalOf(String account) {
        return link == null ? null : link.accounts.refusal(account);
    }

    KeyWrap named(String keyId, Consumer<Arn> policyCheck) {
        return requireNonNull(numbered(probeOf(keyId).get().id(), policyCheck));
    }

    /** Null if no outside key has this id. */
    @Nullable
    KeyWrap numbered(int id, Consumer<Arn> policyCheck) {
        Held held = byId.get(id);
        if (held == null) {
            return null;
        }
        policyCheck.accept(held.arn);
        return held.probe.get();
    }

    /** Completes when the service has been tried for this key. It fails if the service refused, or was silent. */
    CompletableFuture<Boolean> tried(String keyId) {
        KmsProbe<OutsideKmsKey> name = probeOf(keyId);
        return name.tried()
                .thenCompose(
                        done -> requireNonNull(byId.get(name.get().id())).probe.tried());
    }

    void adopt(OutsideKmsKey key) {
        KmsProbe<KeyWrap> probe = new KmsProbe<>(key.arn(), () -> {
            if (link == null) {
                throw KmsRefusal.Cause.INVALID_STATE.because(
                        "the key " + key.arn() + " is in an outside KMS, and the config file has no kms section");
            }
            return new KeyWrap(key.id(), link.kms.decrypt(key));
        });
        if (byId.putIfAbsent(key.id(), new Held(KmsKeyNames.resolve(key.arn(), "", ""), probe)) != null) {
            return;
        }
        if (link == null) {
            probe.ask(0);
        } else {
            awaited.add(probe);
            repeat(probe, 0, () -> true);
        }
    }

    private KmsProbe<OutsideKmsKey> probeOf(String keyId) {
        KmsProbe<OutsideKmsKey> known = byName.get(keyId);
        if (known != null) {
            return known;
        }
        Link to = requireNonNull(link);
        KmsProbe<OutsideKmsKey> probe = new KmsProbe<>(keyId, () -> {
            OutsideKms.Generated generated = to.kms.generateSecret(keyId);
            return to.registry
                    .keepOutside(generated.keyArn(), generated.encrypted())
                    .join();
        });
        known = byName.putIfAbsent(keyId, probe);
        if (known == null) {
            repeat(probe, 0, () -> !(probe.isForgettable() && byName.remove(keyId, probe)));
        }
        return requireNonNullElse(known, probe);
    }

    private void repeat(KmsProbe<?> probe, long delayMillis, BooleanSupplier stillWanted) {
        Link to = requireNonNull(link);
        Runnable round = () -> {
            if (stillWanted.getAsBoolean()) {
                long wait = probe.ask(to.refreshMillis);
                if (!probe.isAwaited()) {
                    awaited.remove(probe);
                }
                repeat(probe, wait, stillWanted);
            }
        };
        to.scheduler.after(delayMillis, round);
    }
}
