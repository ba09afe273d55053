package io.belfry.broker.kms;

import static java.util.Objects.requireNonNull;

import io.belfry.model.Printable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Repeats one call to an outside KMS in the background, and holds its latest answer. If the service does not answer,
 * the previous answer stands. That is as on AWS, where a cached data key outlasts an outage of KMS.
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

    /** @throws KmsRefusal if the service refused, or has never answered */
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

    /** Whether the latest answer is a refusal that nobody has asked for since the last call of this method. */
    boolean isForgettable() {
        boolean wanted = used;
        used = false;
        return !wanted && latest.refusal != null;
    }

    /** Completes when the first try is over, however it went. */
    CompletableFuture<Boolean> tried() {
        return tried;
    }

    /** Asks once, and returns how long to wait before asking again. Only one thread at a time may call it. */
    long ask(long refreshMillis) {
        try {
            noteAnswer(new Answer<>(question.get(), null));
        } catch (KmsRefusal refusal) {
            if (refusal.isTransient()) {
                noteNoAnswer(refusal);
            } else {
                noteAnswer(new Answer<>(null, refusal));
            }
        } catch (RuntimeException fault) {
            noteNoAnswer(KmsRefusal.Cause.AWAITED.because(
                    "the key " + keyId + " could not be fetched: " + fault.getMessage()));
        }
        tried.complete(true);
        return retryMillis == 0 ? refreshMillis : Math.min(retryMillis, refreshMillis);
    }

    private void noteAnswer(Answer<T> answer) {
        if (retryMillis != 0) {
            LOG.info("The outside KMS answers again for the key {}", Printable.of(keyId));
        }
        retryMillis = 0;
        latest = answer;
    }

    private void noteNoAnswer(KmsRefusal noAnswer) {
        if (retryMillis == 0) {
            LOG.warn("Will keep trying, since {}", Printable.of(noAnswer.getMessage()));
        }
        retryMillis = Math.min(Math.max(FIRST_RETRY_MILLIS, 2 * retryMillis), LONGEST_RETRY_MILLIS);
        if (isAwaited()) {
            latest = new Answer<>(null, noAnswer);
        }
    }
}
