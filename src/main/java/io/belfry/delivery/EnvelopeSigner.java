package io.belfry.delivery;

import io.belfry.broker.shard.Mailbox;
import io.belfry.common.model.Protocol;
import io.belfry.common.model.Publication;
import io.belfry.delivery.signing.SigningKey;
import io.belfry.delivery.signing.SigningKeyManager;
import io.belfry.delivery.signing.SigningKeys;
import io.vertx.core.Future;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Signs envelopes on a pool of its own, since one RSA signature costs as much as fifty requests. A signature covers
 * nothing of the subscriber, so recent ones are remembered and each message is signed once.
 */
public final class EnvelopeSigner implements AutoCloseable {
    private static final int REMEMBERED = 16_384;

    private final SigningKeyManager keeper;
    private final ExecutorService pool;
    /** Oldest first. */
    private final Map<Subject, CompletableFuture<Signed>> recent = new LinkedHashMap<>();

    /** The keys that the recent signatures were chosen from. */
    private CompletableFuture<SigningKeys> keys;

    /**
     * @param variant the protocol, where the message has a text of its own for it
     * @param link a confirmation's, which is signed too
     */
    record Subject(
            UUID messageId,
            @Nullable Protocol variant,
            @Nullable String link) {}

    record Signed(String signature, String certificateFile) {}

    public EnvelopeSigner(SigningKeyManager keeper) {
        this.keeper = keeper;
        this.keys = keeper.keys();
        this.pool = Executors.newFixedThreadPool(Runtime.getRuntime().availableProcessors(), task -> {
            Thread thread = new Thread(task, "belfry-signer");
            thread.setDaemon(true);
            return thread;
        });
    }

    /** The future completes on the caller's event loop. */
    Future<Signed> sign(Subject subject, Publication publication, Supplier<byte[]> stringToSign) {
        CompletableFuture<Signed> signing;
        synchronized (recent) {
            if (keys != keeper.keys()) {
                keys = keeper.keys();
                recent.clear();
            }
            int version = publication.signatureVersion();
            long published = publication.timestampMillis();
            signing = recent.computeIfAbsent(
                    subject,
                    absent -> keys.thenApplyAsync(
                            all -> {
                                SigningKey key = all.forMessage(published);
                                return new Signed(key.sign(version, stringToSign.get()), key.fileName());
                            },
                            pool));
            if (recent.size() > REMEMBERED) {
                recent.remove(recent.keySet().iterator().next());
            }
        }
        return Mailbox.bringHere(signing);
    }

    /** The certificate that is served under this name, or null. */
    public Future<byte @Nullable []> certificate(String fileName) {
        return Mailbox.bringHere(keeper.keys()).map(all -> all.certificate(fileName));
    }

    @Override
    public void close() {
        pool.shutdownNow();
    }
}
