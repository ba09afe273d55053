package io.belfry.broker.kms;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.belfry.common.crypto.KeyWrap;
import io.belfry.model.Arn;
import io.belfry.policy.access.AllowedAccounts;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Caches the keys of an outside KMS. A scheduler makes all calls to the service, so no method here blocks. */
public final class OutsideKmsKeys {

    private final @Nullable Service service;
    /** Which key a name stands for, and whether it may still encrypt. */
    private final Map<String, KmsProbe<OutsideKmsKey>> byName = new ConcurrentHashMap<>();
    /** Each key's secret, which is available for as long as the service agrees to decrypt it. */
    private final Map<Integer, Held> byId = new ConcurrentHashMap<>();

    private final Set<KmsProbe<?>> awaited = ConcurrentHashMap.newKeySet();

    /** Runs tasks later, on threads that may block. */
    @FunctionalInterface
    public interface Scheduler {
        void after(long millis, Runnable task);
    }

    private record Held(Arn arn, KmsProbe<KeyWrap> probe) {}

    private record Service(
            OutsideKms kms,
            KmsKeyRegistry registry,
            long refreshMillis,
            Scheduler scheduler,
            AllowedAccounts accounts) {}

    /** For a server without an outside KMS. It may still hold messages from a time when it had one. */
    public OutsideKmsKeys() {
        service = null;
    }

    public OutsideKmsKeys(
            OutsideKms kms, KmsKeyRegistry registry, Duration refresh, AllowedAccounts accounts, Scheduler scheduler) {
        service = new Service(kms, registry, refresh.toMillis(), scheduler, accounts);
    }

    boolean isConfigured() {
        return service != null;
    }

    /** Whether some stored message may be unreadable only for now. */
    boolean awaitsAny() {
        return !awaited.isEmpty();
    }

    /** Why the account's topics and queues may not name an outside key. Null if they may, or if there is no such KMS. */
    @Nullable
    String refusalOf(String account) {
        return service == null ? null : service.accounts.refusal(account);
    }

    KeyWrap keyByName(String keyId, Consumer<Arn> policyCheck) {
        return requireNonNull(keyById(probeOf(keyId).get().id(), policyCheck));
    }

    /** Null if no outside key has this id. */
    @Nullable
    KeyWrap keyById(int id, Consumer<Arn> policyCheck) {
        Held held = byId.get(id);
        if (held == null) {
            return null;
        }
        policyCheck.accept(held.arn);
        return held.probe.get();
    }

    /**
     * Completes after the first call to the service for this key. It fails if the service refused or did not answer.
     */
    CompletableFuture<Boolean> tried(String keyId) {
        KmsProbe<OutsideKmsKey> name = probeOf(keyId);
        return name.tried()
                .thenCompose(
                        done -> requireNonNull(byId.get(name.get().id())).probe.tried());
    }

    void adopt(OutsideKmsKey key) {
        KmsProbe<KeyWrap> probe = new KmsProbe<>(key.arn(), () -> {
            if (service == null) {
                throw KmsRefusal.Cause.INVALID_STATE.because(
                        "the key " + key.arn() + " is in an outside KMS, and the config file has no kms section");
            }
            return new KeyWrap(key.id(), service.kms.decrypt(key));
        });
        if (byId.putIfAbsent(key.id(), new Held(KmsKeyNames.resolve(key.arn(), "", ""), probe)) != null) {
            return;
        }
        if (service == null) {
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
        Service configured = requireNonNull(service);
        KmsProbe<OutsideKmsKey> probe = new KmsProbe<>(keyId, () -> {
            OutsideKms.Generated generated = configured.kms.generateSecret(keyId);
            return configured
                    .registry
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
        Service configured = requireNonNull(service);
        Runnable round = () -> {
            if (stillWanted.getAsBoolean()) {
                long wait = probe.ask(configured.refreshMillis);
                if (!probe.isAwaited()) {
                    awaited.remove(probe);
                }
                repeat(probe, wait, stillWanted);
            }
        };
        configured.scheduler.after(delayMillis, round);
    }
}
