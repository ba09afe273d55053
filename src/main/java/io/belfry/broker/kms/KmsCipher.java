package io.belfry.broker.kms;

import static java.util.Objects.requireNonNull;

import io.belfry.broker.kms.KmsRefusal.Cause;
import io.belfry.broker.state.Bodies;
import io.belfry.common.crypto.KeyWrap;
import io.belfry.model.Arn;
import io.belfry.model.Printable;
import io.belfry.policy.access.AccessRequest;
import io.belfry.policy.access.Refusal;
import io.belfry.storage.Body;
import io.belfry.storage.LockedBody;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Checks a KMS key's state and policy, and then lets a caller lock or open bodies with it. Any thread may call it, and
 * no method blocks. If a key is not available yet, it is fetched in the background and the caller gets a transient
 * {@link KmsRefusal}.
 *
 * <p>A null caller is the server itself, for example when it delivers to a subscriber. Only the key's state is checked
 * for it. A refusal gives its reason only to the account that owns the key.
 */
public final class KmsCipher {
    private static final Logger LOG = LoggerFactory.getLogger(KmsCipher.class);

    private static final String KEY_OF_MESSAGE = "the message's KMS key";

    private final KmsKeyDirectory directory = new KmsKeyDirectory();
    private final Map<Arn, CompletableFuture<KmsKey>> beingCreated = new ConcurrentHashMap<>();
    private @Nullable KmsKeyRegistry registry;
    private OutsideKmsKeys outside = new OutsideKmsKeys();
    private boolean lenient;
    private volatile @Nullable String lastReported;

    /**
     * One use of a key.
     *
     * @param lenient whether a policy's denial is only reported
     * @param holder the topic or queue that has the key, if that is known
     */
    private record KeyUse(
            @Nullable KmsCaller caller,
            List<String> actions,
            boolean lenient,
            @Nullable Arn holder) {
        /** The text names the actions that are needed, and reveals nothing about the key. */
        String refusedBy(String foreignKey) {
            return Refusal.ofAnotherAccount(foreignKey) + " (this needs " + String.join(" and ", actions) + ')';
        }

        /** Whether a refusal would be read by another account than this one. */
        boolean isForeignTo(String account) {
            if (caller != null) {
                return !KmsKeyPolicies.accountToldOf(caller.request()).equals(account);
            }
            return holder != null && !holder.account().equals(account);
        }
    }

    /**
     * To be called before any shard loads.
     *
     * @param lenientPolicies whether a key policy's denial is only reported
     */
    public void connect(KmsKeyRegistry firstShard, OutsideKmsKeys outsideKeys, boolean lenientPolicies) {
        registry = firstShard;
        outside = outsideKeys;
        lenient = lenientPolicies;
    }

    public KmsKeyDirectory directory() {
        return directory;
    }

    /** False if no message can be under a KMS key. */
    public boolean isInUse() {
        return outside.isConfigured() || !directory.isEmpty();
    }

    OutsideKmsKeys outside() {
        return outside;
    }

    /** The key that locks the new messages of a topic or queue, given its KmsMasterKeyId. */
    public KeyWrap keyToWrite(String keyId, Arn resource, @Nullable KmsCaller caller) {
        return keyByName(keyId, resource, new KeyUse(caller, KmsKeyPolicies.TO_WRITE, lenient, resource));
    }

    public void checkRead(String keyId, Arn resource, KmsCaller caller) {
        keyByName(keyId, resource, new KeyUse(caller, KmsKeyPolicies.TO_READ, lenient, resource));
    }

    /** What {@link #keyToWrite} would throw if policies were enforced, or null. */
    public @Nullable KmsRefusal refusalToWrite(String keyId, Arn resource, @Nullable KmsCaller caller) {
        return refusalOf(keyId, resource, caller, KmsKeyPolicies.TO_WRITE);
    }

    /** What {@link #checkRead} would throw if policies were enforced, or null. */
    public @Nullable KmsRefusal refusalToRead(String keyId, Arn resource, KmsCaller caller) {
        return refusalOf(keyId, resource, caller, KmsKeyPolicies.TO_READ);
    }

    private @Nullable KmsRefusal refusalOf(
            String keyId, Arn resource, @Nullable KmsCaller caller, List<String> actions) {
        try {
            keyByName(keyId, resource, new KeyUse(caller, actions, false, resource));
            return null;
        } catch (KmsRefusal refusal) {
            return refusal;
        }
    }

    /** Whether the resource's KMS key is still being created or fetched. */
    public boolean awaits(@Nullable String keyId, Arn resource) {
        KmsRefusal refusal = keyId == null ? null : refusalToWrite(keyId, resource, null);
        return refusal != null && refusal.isTransient();
    }

    /** Call this after a transient refusal. The future completes or fails when it is worth asking again. */
    public CompletableFuture<?> fetch(String keyId, Arn resource) {
        Arn name = KmsKeyNames.resolve(keyId, resource.region(), resource.account());
        return ManagedKmsKeys.hasAlias(name) ? make(name) : outside.tried(keyId);
    }

    /** Returns the body in readable form. A body that is under no KMS key is returned as it is. */
    public Body open(Body body, @Nullable KmsCaller reader) {
        return body instanceof LockedBody locked
                ? authorizeRead(locked.lock(), new KeyUse(reader, KmsKeyPolicies.TO_READ, lenient, locked.topic()))
                        .open(locked)
                : body;
    }

    /** As {@link #open}, for an archived message. AWS requires SNS to have both kms:Decrypt and kms:GenerateDataKey. */
    public Body openToReplay(Body body, Arn topic, long nowMillis) {
        return body instanceof LockedBody locked
                ? authorizeRead(
                                locked.lock(),
                                new KeyUse(
                                        KmsCaller.sns(topic, topic, nowMillis),
                                        KmsKeyPolicies.TO_WRITE,
                                        lenient,
                                        topic))
                        .open(locked)
                : body;
    }

    /**
     * Whether {@link #open} would give a transient refusal. The body is read only while some outside key is awaited.
     */
    public boolean awaitsKeyOf(Bodies bodies, long bodyId) {
        try {
            if (outside.awaitsAny()) {
                open(bodies.get(bodyId), null);
            }
            return false;
        } catch (KmsRefusal refusal) {
            return refusal.isTransient();
        }
    }

    /** Checks once that the reader may use the lock's keys. The result opens any number of bodies under those keys. */
    public KmsAuthorization authorizeRead(byte[] lock, @Nullable KmsCaller reader) {
        return authorizeRead(lock, new KeyUse(reader, KmsKeyPolicies.TO_READ, lenient, null));
    }

    private KmsAuthorization authorizeRead(byte[] lock, KeyUse use) {
        List<KeyWrap> layers = new ArrayList<>(1);
        for (int id : KeyWrap.idsIn(lock)) {
            layers.add(keyById(id, use));
        }
        return new KmsAuthorization(lock, layers);
    }

    private KeyWrap keyById(int id, KeyUse use) {
        KmsKeyDirectory.Held held = directory.version(id);
        if (held == null) {
            KeyWrap elsewhere = outside.keyById(id, key -> authorizeOutside(key, use));
            if (elsewhere == null) {
                throw Cause.NOT_FOUND.because("the message is under a KMS key that this server does not know");
            }
            return elsewhere;
        }
        if (held.wrap() != null && !authorize(held.key(), use)) {
            throw Cause.WITHHELD.because(use.refusedBy(KEY_OF_MESSAGE));
        }
        try {
            return usable(held);
        } catch (KmsRefusal refusal) {
            throw use.isForeignTo(held.key().arn().account()) ? refusal.forAnotherAccount(KEY_OF_MESSAGE) : refusal;
        }
    }

    private KeyWrap keyByName(String keyId, Arn resource, KeyUse use) {
        Arn name = KmsKeyNames.resolve(keyId, resource.region(), resource.account());
        KmsKey key = name.region().equals(resource.region()) ? directory.find(name) : null;
        if (key == null) {
            return notBuiltIn(keyId, name, resource, use);
        }
        if (!authorize(key, use)) {
            throw withheld(name, resource, use);
        }
        try {
            return usable(requireNonNull(directory.version(
                    key.versions().get(key.versions().size() - 1).id())));
        } catch (KmsRefusal refusal) {
            throw use.isForeignTo(name.account()) ? refusal.forAnotherAccount(keyOf(resource)) : refusal;
        }
    }

    /** Handles a name that matches no stored key. It may be a managed key that is yet to be made, or an outside key. */
    private KeyWrap notBuiltIn(String keyId, Arn name, Arn resource, KeyUse use) {
        boolean managed = ManagedKmsKeys.hasAlias(name);
        if (managed && name.sharesAccountAndRegionWith(resource)) {
            var unused = make(name);
            if (!authorize(ManagedKmsKeys.draft(name), use)) {
                throw withheld(name, resource, use);
            }
            throw Cause.AWAITED.because("the key " + name + " is being made");
        }
        String notServed = outside.refusalOf(resource.account());
        if (outside.isConfigured() && !managed && notServed == null) {
            try {
                return outside.keyByName(keyId, key -> authorizeOutside(key, use));
            } catch (KmsRefusal refusal) {
                throw use.isForeignTo(resource.account()) ? refusal.forAnotherAccount(keyOf(resource)) : refusal;
            }
        }
        boolean here = name.region().equals(resource.region());
        if (here ? use.isForeignTo(name.account()) : use.isForeignTo(resource.account())) {
            throw withheld(name, resource, use);
        }
        String subject = "the KMS key " + name + ", which " + resource + " names, ";
        if (notServed != null && !managed) {
            throw Cause.ACCESS_DENIED.because(subject + "is not a built-in key of its region, and " + notServed);
        }
        throw Cause.NOT_FOUND.because(
                subject + (here ? "does not exist. Create it, or change KmsMasterKeyId" : "is in another region"));
    }

    /** An ARN of another account may be meant for the outside KMS, so the refusal also says who may use that. */
    private KmsRefusal withheld(Arn name, Arn resource, KeyUse use) {
        String notServed = name.account().equals(resource.account()) ? null : outside.refusalOf(resource.account());
        return Cause.WITHHELD.because(
                use.refusedBy(keyOf(resource)) + (notServed == null ? "" : ". If it is an outside key: " + notServed));
    }

    private static String keyOf(Arn resource) {
        return "the KMS key of " + resource;
    }

    private CompletableFuture<KmsKey> make(Arn alias) {
        CompletableFuture<KmsKey> making =
                beingCreated.computeIfAbsent(alias, requireNonNull(registry)::provideManaged);
        return making.whenComplete((key, failure) -> beingCreated.remove(alias, making));
    }

    private static KeyWrap usable(KmsKeyDirectory.Held held) {
        Arn arn = held.key().arn();
        return switch (held.key().lifecycle().state()) {
            case ENABLED -> requireNonNull(held.wrap());
            case DISABLED -> throw Cause.DISABLED.because("the KMS key " + arn + " is disabled");
            case PENDING_DELETION -> throw Cause.INVALID_STATE.because("the KMS key " + arn + " is pending deletion");
            case DELETED -> throw Cause.DESTROYED.because("the KMS key " + arn + " has been deleted");
        };
    }

    /** False if the key is another account's and its policy refuses. Any other refusal is thrown, with its reason. */
    private boolean authorize(KmsKey key, KeyUse use) {
        for (int i = 0; use.caller != null && i < use.actions.size(); i++) {
            AccessRequest request = use.caller.asking(use.actions.get(i), key.arn());
            String refusal = KmsKeyPolicies.refusal(key, request, directory);
            if (refusal == null) {
                continue;
            }
            if (!use.lenient
                    && use.isForeignTo(key.arn().account())
                    && !KmsKeyPolicies.admits(key, request, directory)) {
                return false;
            }
            deny(refusal, use);
            break;
        }
        return true;
    }

    private void authorizeOutside(Arn key, KeyUse use) {
        for (int i = 0; use.caller != null && i < use.actions.size(); i++) {
            String refusal = KmsKeyPolicies.refusalOfOutsideKey(use.caller.asking(use.actions.get(i), key));
            if (refusal != null) {
                deny(refusal, use);
                return;
            }
        }
    }

    private void deny(String refusal, KeyUse use) {
        if (!use.lenient) {
            throw Cause.ACCESS_DENIED.because(refusal);
        }
        if (!refusal.equals(lastReported)) {
            lastReported = refusal;
            LOG.warn("Allowing what AWS would not: {}", Printable.of(refusal));
        }
    }
}
