package io.belfry.storage;

import io.belfry.model.ErrorCode;
import io.belfry.model.Invariant;
import io.belfry.model.Versioned;
import org.jspecify.annotations.Nullable;

/**
 * The newest format version that a server may write now. On one machine that is the build's own. In a cluster it is the
 * newest that every node understands. Any thread may use it.
 */
public final class WritableFormat {
    /**
     * Records are encoded in many places that have no reference to the server, so a shard sets the limit on its thread.
     */
    private static final ThreadLocal<@Nullable WritableFormat> ENFORCED = new ThreadLocal<>();

    private volatile int version = Format.VERSION;

    public int version() {
        return version;
    }

    /** For a cluster, to say what its nodes have agreed on. */
    public void set(int agreed) {
        Invariant.check(agreed >= Format.FIRST && agreed <= Format.VERSION, "this build cannot write that format");
        version = agreed;
    }

    public boolean allows(Versioned part) {
        return part.since() <= version;
    }

    /**
     * Refuses a request that needs a part which may not be written yet. Call it before anything is changed.
     *
     * @param feature names the feature, as the start of a sentence
     */
    public void require(Versioned part, String feature) {
        if (!allows(part)) {
            throw ErrorCode.SERVICE_UNAVAILABLE.with(
                    feature + " cannot be used until every node of the cluster runs a release that has it.");
        }
    }

    /** Runs work in which encoding or storing anything newer than this version throws. */
    public void enforceDuring(Runnable work) {
        WritableFormat outer = ENFORCED.get();
        ENFORCED.set(this);
        try {
            work.run();
        } finally {
            ENFORCED.set(outer);
        }
    }

    /** Null outside {@link #enforceDuring}. */
    static @Nullable WritableFormat enforced() {
        return ENFORCED.get();
    }

    /** The check behind {@link #enforceDuring}. It costs one comparison for what the first format has. */
    static void check(int since, Object part) {
        if (since > Format.FIRST) {
            WritableFormat enforced = ENFORCED.get();
            int limit = enforced == null ? Format.VERSION : enforced.version;
            if (since > limit) {
                throw new IllegalStateException(
                        part + " needs format version " + since + ", and only version " + limit + " may be written");
            }
        }
    }
}
