package io.belfry.broker.kms;

import static java.util.Objects.requireNonNull;

import io.belfry.common.model.Printable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A question that is put to an outside KMS again and again, in the background, and its latest answer. Silence is no
 * answer: what was said before stands, as on AWS, where a cached data key outlasts an outage of KMS.
 */
final class KmsProbe<T> {
    private static final Logger LOG = LoggerFactory.getLogger(KmsProbe.class);
    private static final long FIRST_RETRY_MILLIS = 250;
    private static final long LONGEST_RETRY_MILLIS = 5000;

    private final String keyId;
    private final Supplier<T> question;
    private final CompletableFuture<Boolean> tried = new CompletableFuture<>();
    private volatile Answer<T> latest;
    private volatile boolean used = true;
    /** 0 while the service answers. */
    private long retryMillis;

    private record Answer<T>(@Nullable T value, @Nullable KmsRefusal refusal) {}

    KmsProbe(String keyId, Supplier<T> question) {
        this.keyId = keyId;
        this.question = question;
        this.latest = new Answer<>(
                null, KmsRefusal.Cause.AWAITED.because("the outside KMS has not yet answered for the key " + keyId));
    }

    /** @throws KmsRefusal if that was the answer, or there has been none */
    T get() {
        Answer<T> answer = latest;
        if (answer.refusal != null) {
            used = true;
            throw answer.refusal;
        }
        return requireNonNull(answer.value);
    }

    boolean isAwaited() {
        KmsRefusal refusal = latest.refusal;
        return refusal != null && refusal.isTransient();
    }

    /** Whether it has no value, and nobody has wanted one since this was last asked. */
    boolean isForgettable() {
        boolean wanted = used;
        used = false;
        return !wanted && latest.refusal != null;
    }

    /** Completes when the first try is over, however it went. */
    CompletableFuture<Boolean> tried() {
        return tried;
    }

    /** Asks once, and gives how long to wait before the next time. One thread at a time. */
    long ask(long refreshMillis) {
        try {
            settle(new Answer<>(question.get(), null));
        } catch (KmsRefusal refusal) {
            if (refusal.isTransient()) {
                endure(refusal);
            } else {
                settle(new Answer<>(null, refusal));
            }
        } catch (RuntimeException fault) {
            endure(KmsRefusal.Cause.AWAITED.because(
                    "the key " + keyId + " could not be fetched: " + fault.getMessage()));
        }
        tried.complete(true);
        return retryMillis == 0 ? refreshMillis : Math.min(retryMillis, refreshMillis);
    }

    private void settle(Answer<T> answer) {
        if (retryMillis != 0) {
            LOG.info("The outside KMS answers again for the key {}", Printable.of(keyId));
        }
        retryMillis = 0;
        latest = answer;
    }

    private void endure(KmsRefusal silence) {
        if (retryMillis == 0) {
            LOG.warn("Will keep trying, since {}", Printable.of(silence.getMessage()));
        }
        retryMillis = Math.min(Math.max(FIRST_RETRY_MILLIS, 2 * retryMillis), LONGEST_RETRY_MILLIS);
        if (isAwaited()) {
            latest = new Answer<>(null, silence);
        }
    }
}
