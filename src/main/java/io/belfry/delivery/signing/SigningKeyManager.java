package io.belfry.delivery.signing;

import io.belfry.broker.shard.Mailbox;
import io.belfry.broker.shard.SettingsSink;
import io.belfry.broker.shard.Shards;
import io.belfry.model.ApiException;
import io.belfry.model.ErrorCode;
import io.belfry.storage.Change;
import io.belfry.storage.Kind;
import io.vertx.core.Future;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Generates, rotates and revokes signing keys, one change at a time. Generating one takes up to a second, so it runs on
 * its own thread and does not delay startup. A signing key is stored before it is used.
 */
public final class SigningKeyManager implements SettingsSink, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SigningKeyManager.class);

    private final Shards shards;
    private final String name;
    private final InitialSigningKey initialKey;
    private final ExecutorService thread = Executors.newSingleThreadExecutor(task -> {
        Thread made = new Thread(task, "belfry-signing-key");
        made.setDaemon(true);
        return made;
    });
    private volatile CompletableFuture<SigningKeys> keys = new CompletableFuture<>();

    private volatile boolean started;

    /**
     * @param name the name in certificates; if the current certificate has another, the signing key is rotated at
     *     startup
     */
    public SigningKeyManager(Shards shards, String name, InitialSigningKey initialKey) {
        this.initialKey = initialKey;
        this.shards = shards;
        this.name = name;
    }

    /** Call once the shards run. */
    public void start() {
        started = true;
        thread.execute(this::loadUntilDone);
    }

    /** In a cluster, another node may have changed the signing keys. */
    @Override
    public void apply(int shard, Change change) {
        if (Kind.of(change.key()) == Kind.SIGNING_KEY && started && !thread.isShutdown()) {
            thread.execute(this::loadUntilDone);
        }
    }

    /** Completes when the first signing key is ready. Each change replaces the future. */
    public CompletableFuture<SigningKeys> keys() {
        return keys;
    }

    public Future<SigningKeys> rotate() {
        return change(() -> add(SigningKey.generate(name).encode()));
    }

    /** Deletes the signing key, so that its certificate is no longer served. */
    public Future<SigningKeys> revoke(String id) {
        return change(() -> {
            SigningKeys before = viewOf(ask(new SigningKeyStep.Read()));
            SigningKeys.Entry entry = before.find(id);
            if (entry == null) {
                throw ErrorCode.NOT_FOUND.with("There is no signing key " + id + ".");
            }
            if (entry.number() == before.current().number()) {
                throw ErrorCode.INVALID_PARAMETER.with("The key " + id + " is the current one. Rotate first.");
            }
            return ask(new SigningKeyStep.Remove(entry.number()));
        });
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }

    private void loadUntilDone() {
        try {
            while (!shards.host().isClosed() && !load()) {
                TimeUnit.MILLISECONDS.sleep(250);
            }
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
        }
    }

    private boolean load() {
        try {
            List<SigningKeyRecords.Stored> stored = ask(new SigningKeyStep.Read());
            boolean usable =
                    !stored.isEmpty() && stored.get(stored.size() - 1).name().equals(name);
            // Only the owner of shard 0 rotates, and only at startup. Otherwise nodes that are configured with
            // different names would keep replacing each other's signing key.
            if (!usable && shards.host().isHere(0) && !keys.isDone()) {
                if (!stored.isEmpty()) {
                    LOG.info("The certificate's name is now {}, so the signing key is rotated.", name);
                }
                stored = add(initialKey.encoded(name));
            }
            if (stored.isEmpty()) {
                return false;
            }
            SigningKeys view = viewOf(stored);
            keys.complete(view);
            keys = CompletableFuture.completedFuture(view);
            return true;
        } catch (ApiException storeUnavailable) {
            return false;
        }
    }

    private List<SigningKeyRecords.Stored> add(byte[] key) {
        return ask(new SigningKeyStep.Add(name, key));
    }

    private Future<SigningKeys> change(Supplier<List<SigningKeyRecords.Stored>> work) {
        CompletableFuture<SigningKeys> changed = new CompletableFuture<>();
        thread.execute(() -> {
            try {
                SigningKeys view = viewOf(work.get());
                keys = CompletableFuture.completedFuture(view);
                changed.complete(view);
            } catch (RuntimeException e) {
                changed.completeExceptionally(e);
            }
        });
        return Mailbox.bringHere(changed);
    }

    private List<SigningKeyRecords.Stored> ask(SigningKeyStep step) {
        try {
            return shards.send(0, step)
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof ApiException refusal ? refusal : e;
        }
    }

    private static SigningKeys viewOf(List<SigningKeyRecords.Stored> stored) {
        return new SigningKeys(stored.stream()
                .map(each -> new SigningKeys.Entry(
                        each.number(), each.sinceMillis(), each.name(), SigningKey.decode(each.key())))
                .toList());
    }
}
