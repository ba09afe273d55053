package io.belfry.broker.kms;

import static java.util.Objects.requireNonNull;

import io.belfry.broker.kms.KmsRefusal.Cause;
import io.belfry.broker.state.Bodies;
import io.belfry.common.crypto.KeyWrap;
import io.belfry.common.model.Arn;
import io.belfry.common.model.Printable;
import io.belfry.storage.Body;
import io.belfry.storage.LockedBody;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Locks and opens bodies, for those whom a key's state and policy allow. Any thread may call it, and nothing here
 * waits: a key that is not at hand gives a transient {@link KmsRefusal}, and is sent for.
 *
 * <p>A user of null is the server at its own work, such as delivering to a subscriber. Only the key's state binds it.
 */
public final class KmsCipher {
    private static final Logger LOG = LoggerFactory.getLogger(KmsCipher.class);

    private final KmsKeyDirectory view = new KmsKeyDirectory();
    private final Map<Arn, CompletableFuture<KmsKey>> inTheMaking = new ConcurrentHashMap<>();
    private @Nullable KmsKeyRegistry registry;
    private OutsideKmsKeys outside = new OutsideKmsKeys();
    private boolean lenient;
    private volatile @Nullable String lastReported;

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

    public KmsKeyDirectory view() {
        return view;
    }

    /** False if no message can be under a KMS key. */
    public boolean isInUse() {
        return outside.isConfigured() || !view.isEmpty();
    }

    OutsideKmsKeys outside() {
        return outside;
    }

    /** What makes the locks for the new messages of a topic or queue, whose KmsMasterKeyId this is. */
    public KeyWrap keyToWrite(String keyId, Arn resource, @Nullable KmsCaller user) {
        return named(keyId, resource, key -> authorize(key, user, KmsKeyPolicies.TO_WRITE));
    }

    public void checkRead(String keyId, Arn resource, KmsCaller user) {
        named(keyId, resource, key -> authorize(key, user, KmsKeyPolicies.TO_READ));
    }

    /** What {@link #keyToWrite} would throw if policies were enforced, or null. */
    public @Nullable KmsRefusal refusalToWrite(String keyId, Arn resource, @Nullable KmsCaller user) {
        return refusalOf(keyId, resource, user, KmsKeyPolicies.TO_WRITE);
    }

    /** The same, of {@link #checkRead}. */
    public @Nullable KmsRefusal refusalToRead(String keyId, Arn resource, KmsCaller user) {
        return refusalOf(keyId, resource, user, KmsKeyPolicies.TO_READ);
    }

    private @Nullable KmsRefusal refusalOf(String keyId, Arn resource, @Nullable KmsCaller user, List<String> actions) {
        try {
            named(keyId, resource, key -> requireAllowed(key, user, actions));
            return null;
        } catch (KmsRefusal refusal) {
            return refusal;
        }
    }

    /** Whether the resource has a key that is not yet at hand. */
    public boolean awaits(@Nullable String keyId, Arn resource) {
        KmsRefusal refusal = keyId == null ? null : refusalToWrite(keyId, resource, null);
        return refusal != null && refusal.isTransient();
    }

    /** After a transient refusal: completes, one way or the other, when it is worth asking again. */
    public CompletableFuture<?> fetch(String keyId, Arn resource) {
        Arn name = KmsKeyNames.resolve(keyId, resource.region(), resource.account());
        return ManagedKmsKeys.hasAlias(name) ? make(name) : outside.tried(keyId);
    }

    /** The same body, readable. One that is under no KMS key is so already. */
    public Body open(Body body, @Nullable KmsCaller reader) {
        return body instanceof LockedBody locked ? clear(locked.lock(), reader).open(locked) : body;
    }

    /** As {@link #open}, for an archived message, for which AWS wants SNS to have both grants. */
    public Body openToReplay(Body body, Arn topic, long nowMillis) {
        return body instanceof LockedBody locked
                ? clear(locked.lock(), KmsCaller.sns(topic, topic, nowMillis), KmsKeyPolicies.TO_WRITE)
                        .open(locked)
                : body;
    }

    /** Whether {@link #open} would give a transient refusal. The body is fetched only while that is possible. */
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

    /** As {@link #open}, for a reader of many bodies. */
    public KmsAuthorization clear(byte[] lock, @Nullable KmsCaller reader) {
        return clear(lock, reader, KmsKeyPolicies.TO_READ);
    }

    private KmsAuthorization clear(byte[] lock, @Nullable KmsCaller user, List<String> actions) {
        List<KeyWrap> layers = new ArrayList<>(1);
        for (int id : KeyWrap.idsIn(lock)) {
            layers.add(numbered(id, user, actions));
        }
        return new KmsAuthorization(lock, layers);
    }

    private KeyWrap numbered(int id, @Nullable KmsCaller user, List<String> actions) {
        KmsKeyDirectory.Held held = view.version(id);
        if (held != null) {
            if (held.wrap() != null) {
                authorize(held.key(), user, actions);
            }
            return usable(held);
        }
        KeyWrap elsewhere = outside.numbered(id);
        if (elsewhere == null) {
            throw Cause.NOT_FOUND.because("the message is under a KMS key that this server does not know");
        }
        return elsewhere;
    }

    private KeyWrap named(String keyId, Arn resource, Consumer<KmsKey> policyCheck) {
        Arn name = KmsKeyNames.resolve(keyId, resource.region(), resource.account());
        boolean here = name.region().equals(resource.region());
        KmsKey key = here ? view.find(name) : null;
        if (key != null) {
            policyCheck.accept(key);
            return usable(requireNonNull(
                    view.version(key.versions().get(key.versions().size() - 1).id())));
        }
        boolean managed = ManagedKmsKeys.hasAlias(name);
        if (managed && name.sharesAccountAndRegionWith(resource)) {
            var unused = make(name);
            policyCheck.accept(ManagedKmsKeys.draft(name));
            throw Cause.AWAITED.because("the key " + name + " is being made");
        }
        if (outside.isConfigured() && !managed) {
            return outside.named(keyId);
        }
        throw Cause.NOT_FOUND.because("the KMS key " + name + ", which " + resource + " names, "
                + (here ? "does not exist. Create it, or change KmsMasterKeyId" : "is in another region"));
    }

    private CompletableFuture<KmsKey> make(Arn alias) {
        CompletableFuture<KmsKey> making = inTheMaking.computeIfAbsent(alias, requireNonNull(registry)::provideManaged);
        return making.whenComplete((key, failure) -> inTheMaking.remove(alias, making));
    }

    private static KeyWrap usable(KmsKeyDirectory.Held held) {
        Arn arn = held.key().arn();
        return switch (held.key().life().state()) {
            case ENABLED -> requireNonNull(held.wrap());
            case DISABLED -> throw Cause.DISABLED.because("the KMS key " + arn + " is disabled");
            case PENDING_DELETION -> throw Cause.INVALID_STATE.because("the KMS key " + arn + " is pending deletion");
            case DELETED -> throw Cause.DESTROYED.because("the KMS key " + arn + " has been deleted");
        };
    }

    private void authorize(KmsKey key, @Nullable KmsCaller user, List<String> actions) {
        try {
            requireAllowed(key, user, actions);
        } catch (KmsRefusal denial) {
            if (!lenient) {
                throw denial;
            }
            if (!denial.getMessage().equals(lastReported)) {
                lastReported = denial.getMessage();
                LOG.warn("Allowing what AWS would not: {}", Printable.of(denial.getMessage()));
            }
        }
    }

    private void requireAllowed(KmsKey key, @Nullable KmsCaller user, List<String> actions) {
        for (int i = 0; user != null && i < actions.size(); i++) {
            String refusal = KmsKeyPolicies.refusal(key, user.asking(actions.get(i), key.arn()), view);
            if (refusal != null) {
                throw Cause.ACCESS_DENIED.because(refusal);
            }
        }
    }
}
