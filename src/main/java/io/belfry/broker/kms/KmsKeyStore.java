package io.belfry.broker.kms;

import static java.util.Objects.requireNonNull;

import io.belfry.broker.state.ShardContext;
import io.belfry.broker.state.Timers;
import io.belfry.common.crypto.Sealer;
import io.belfry.model.ApiException;
import io.belfry.model.Arn;
import io.belfry.model.ErrorCode;
import io.belfry.model.Printable;
import io.belfry.storage.Change;
import io.belfry.storage.Kind;
import io.belfry.storage.RecordReader;
import io.belfry.storage.Row;
import io.belfry.storage.Transaction;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The state machine of KMS keys and aliases, on shard 0. It stores them, rotates and deletes keys when they are due,
 * and passes each change to the {@link KmsCipher}.
 */
public final class KmsKeyStore {
    private static final Logger LOG = LoggerFactory.getLogger(KmsKeyStore.class);
    private static final int MANAGED_ROTATION_DAYS = 365;

    private final ShardContext context;
    private final KmsCipher kmsCipher;
    private final Timers.Timer timer;
    private final Map<Arn, KmsKey> keys = new LinkedHashMap<>();
    private final Map<Arn, Alias> aliases = new LinkedHashMap<>();
    private final Map<String, OutsideKmsKey> outside = new HashMap<>();
    /** Records with a version id are never removed, so no id is given twice. */
    private int lastVersionId;

    public KmsKeyStore(ShardContext context, KmsCipher kmsCipher) {
        this.context = context;
        this.kmsCipher = kmsCipher;
        this.timer = context.timers().create(this::applyTime);
    }

    public void restore() {
        Transaction transaction = context.transaction();
        transaction.forEach(
                Kind.KMS_KEY.prefix(), row -> kmsCipher.directory().publish(remember(KmsKey.decode(opened(row)))));
        transaction.forEach(Kind.KMS_ALIAS.prefix(), row -> {
            Alias alias = Alias.decode(new RecordReader(row.value()));
            aliases.put(alias.arn(), alias);
            kmsCipher.directory().aliases().put(alias.arn(), alias);
        });
        kmsCipher.directory().aliases().removeIf(arn -> !aliases.containsKey(arn));
        transaction.forEach(Kind.OUTSIDE_KEY.prefix(), row -> {
            OutsideKmsKey key = OutsideKmsKey.decode(opened(row));
            outside.put(key.arn(), key);
            lastVersionId = Math.max(lastVersionId, key.id());
            kmsCipher.outside().adopt(key);
        });
    }

    /** Tells the KMS cipher of a change that the first shard has made, perhaps on another node. */
    public static void follow(Change change, KmsCipher kmsCipher, Sealer sealer) {
        byte[] value = change.value();
        if (value == null) {
            kmsCipher.directory().aliases().remove(Arn.parse(Kind.nameIn(change.key())));
        } else if (Kind.of(change.key()) == Kind.KMS_ALIAS) {
            Alias alias = Alias.decode(new RecordReader(value));
            kmsCipher.directory().aliases().put(alias.arn(), alias);
        } else if (Kind.of(change.key()) == Kind.KMS_KEY) {
            kmsCipher.directory().publish(KmsKey.decode(new RecordReader(sealer.open(value))));
        } else {
            kmsCipher.outside().adopt(OutsideKmsKey.decode(new RecordReader(sealer.open(value))));
        }
    }

    public ShardContext context() {
        return context;
    }

    public static ApiException notFound(Arn name) {
        return ErrorCode.KMS_NOT_FOUND.with(
                (KmsKeyNames.isAlias(name) ? "Alias" : "Key") + " '" + name + "' does not exist");
    }

    public KmsKey require(Arn arn) {
        KmsKey key = keys.get(arn);
        if (key == null || key.lifecycle().state() == KmsKeyLifecycle.State.DELETED) {
            throw notFound(arn);
        }
        return key;
    }

    public KmsKey create(KmsKey draft) {
        KmsKeyLifecycle lifecycle = KmsKeyLifecycle.createdAt(context.wallTime())
                .withRotation(draft.managed() ? KmsKeyLifecycle.Rotation.every(MANAGED_ROTATION_DAYS, context) : null);
        return save(draft.withLifecycle(lifecycle).withNewVersion(++lastVersionId));
    }

    /** Makes the key behind one of AWS's aliases, unless it exists. */
    public KmsKey provideManaged(Arn alias) {
        Alias known = aliases.get(alias);
        if (known != null) {
            return require(known.key());
        }
        KmsKey key = create(ManagedKmsKeys.draft(alias));
        point(alias, key);
        return key;
    }

    /** Stores the encrypted secret of an outside key. If the key already has one, that one stays. */
    public OutsideKmsKey keepOutside(String arn, byte[] encrypted) {
        return outside.computeIfAbsent(arn, absent -> {
            OutsideKmsKey key = new OutsideKmsKey(arn, ++lastVersionId, encrypted);
            context.transaction().put(Kind.OUTSIDE_KEY.key(arn), key.encode().sealedBy(context.sealer()));
            context.afterCommit(() -> kmsCipher.outside().adopt(key));
            return key;
        });
    }

    public KmsKey save(KmsKey key) {
        context.transaction()
                .put(Kind.KMS_KEY.key(key.arn().toString()), key.encode().sealedBy(context.sealer()));
        context.afterCommit(() -> kmsCipher.directory().publish(key));
        return remember(key);
    }

    public @Nullable Alias alias(Arn arn) {
        return aliases.get(arn);
    }

    public void point(Arn arn, KmsKey key) {
        Alias before = aliases.get(arn);
        long now = context.wallTime();
        Alias alias = new Alias(arn, key.arn(), before == null ? now : before.createdMillis(), now);
        aliases.put(arn, alias);
        context.transaction().put(Kind.KMS_ALIAS.key(arn.toString()), alias.encode());
        context.afterCommit(() -> kmsCipher.directory().aliases().put(arn, alias));
    }

    public void deleteAlias(Arn arn) {
        aliases.remove(arn);
        context.transaction().delete(Kind.KMS_ALIAS.key(arn.toString()));
        context.afterCommit(() -> kmsCipher.directory().aliases().remove(arn));
    }

    private KmsKey remember(KmsKey key) {
        keys.put(key.arn(), key);
        key.versions().forEach(version -> lastVersionId = Math.max(lastVersionId, version.id()));
        timer.noLaterThan(key.lifecycle().dueAt());
        return key;
    }

    private void applyTime() {
        for (KmsKey key : List.copyOf(keys.values())) {
            KmsKeyLifecycle lifecycle = key.lifecycle();
            if (lifecycle.dueAt() > context.now() || !context.hasRoom()) {
                timer.noLaterThan(lifecycle.dueAt());
            } else if (lifecycle.deletion() != null) {
                destroy(key);
            } else {
                var next = KmsKeyLifecycle.Rotation.every(
                        requireNonNull(lifecycle.rotation()).days(), context);
                save(key.withLifecycle(lifecycle.withRotation(next)).withNewVersion(++lastVersionId));
            }
        }
    }

    private void destroy(KmsKey key) {
        save(key.destroyed());
        List.copyOf(aliases.values()).stream()
                .filter(alias -> alias.key().equals(key.arn()))
                .forEach(alias -> deleteAlias(alias.arn()));
        context.afterCommit(() -> LOG.info(
                "Deleted the KMS key {}, as scheduled", Printable.of(key.arn().toString())));
    }

    private RecordReader opened(Row row) {
        return new RecordReader(context.sealer().open(row.value()));
    }
}
