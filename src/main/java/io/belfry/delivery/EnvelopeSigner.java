package io.belfry.delivery;

import io.belfry.broker.shard.Mailbox;
import io.belfry.delivery.signing.SigningKey;
import io.belfry.delivery.signing.SigningKeyManager;
import io.belfry.delivery.signing.SigningKeys;
import io.belfry.model.Protocol;
import io.belfry.model.Publication;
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
 * Signs envelopes on a pool of its own, since one RSA signature costs as much as fifty requests. A signature does not
 * depend on the subscriber, so recent ones are cached and each message is signed once.
 */
public final class EnvelopeSigner implements AutoCloseable {
    private static final int REMEMBERED = 16_384;

    private final SigningKeyManager keyManager;
    private final ExecutorService pool;
    /** Oldest first. */
    private final Map<Subject, CompletableFuture<Signed>> recent = new LinkedHashMap<>();

    /** The signing keys that the cached signatures were made with. */
    private CompletableFuture<SigningKeys> signingKeys;

    /**
     * What a signature is cached by.
     *
     * @param variant the protocol, if the message has a separate text for it
     * @param link a confirmation's SubscribeURL, which is signed too
     */
    record Subject(
            UUID messageId,
            @Nullable Protocol variant,
            @Nullable String link) {}

    record Signed(String signature, String certificateFile) {}

    public EnvelopeSigner(SigningKeyManager keyManager) {
        this.keyManager = keyManager;
        this.signingKeys = keyManager.keys();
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
            if (signingKeys != keyManager.keys()) {
                signingKeys = keyManager.keys();
                recent.clear();
            }
            int version = publication.signatureVersion();
            long published = publication.timestampMillis();
            signing = recent.computeIfAbsent(
                    subject,
                    absent -> signingKeys.thenApplyAsync(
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
        return Mailbox.bringHere(keyManager.keys()).map(all -> all.certificate(fileName));
    }

    @Override
    public void close() {
        pool.shutdownNow();
    }
}
