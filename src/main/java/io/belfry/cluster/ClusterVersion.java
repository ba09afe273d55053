package io.belfry.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.broker.shard.SettingsSink;
import io.belfry.model.SetupException;
import io.belfry.storage.Change;
import io.belfry.storage.Format;
import io.belfry.storage.WritableFormat;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The version that the cluster works at, as far as this node knows. One number covers both what is stored in Kafka and
 * what nodes send each other. It is stored in the first shard, and never falls. {@link VersionRaiser} raises it.
 *
 * <p>A node learns of a rise from the stored record, or sooner from any message of a node that has read that record.
 */
final class ClusterVersion implements SettingsSink {
    /** The first version whose nodes can work beside newer ones. */
    static final int FIRST_ROLLING = 2;

    private static final Logger LOG = LoggerFactory.getLogger(ClusterVersion.class);

    private final WritableFormat format;
    private volatile boolean nodeIsTooOld;

    /** @param stored the version that the node found in Kafka when it started */
    ClusterVersion(WritableFormat format, int stored) {
        this.format = format;
        format.set(stored);
    }

    static byte[] encode(int version) {
        return Integer.toString(version).getBytes(UTF_8);
    }

    /** Zero if there is no record, or it only marks an unfinished import. */
    static int decode(byte @Nullable [] stored) {
        return stored == null || stored.length == 0 ? 0 : Integer.parseInt(new String(stored, UTF_8));
    }

    static SetupException tooOldFor(int version) {
        return new SetupException("The cluster works at version " + version
                + ", and this Belfry understands only up to version " + Format.VERSION
                + ". A cluster's version never falls, so upgrade this node to the release that the others run.");
    }

    int current() {
        return format.version();
    }

    /** Runs work in which encoding a stored field of a newer version throws. */
    void enforceDuring(Runnable work) {
        format.enforceDuring(work);
    }

    /** Whether the version has risen past this node's, as it can while the node is frozen or cut off. */
    boolean nodeIsTooOld() {
        return nodeIsTooOld;
    }

    /**
     * Takes note that the cluster has reached a version.
     *
     * @throws SetupException if this node does not understand it
     */
    void learn(int version) {
        if (version > Format.VERSION) {
            nodeIsTooOld = true;
            throw tooOldFor(version);
        }
        if (version > current()) {
            rise(version);
        }
    }

    /** On a node that is too old this ends the thread that reads the settings, and with it the process. */
    @Override
    public void apply(int shard, Change change) {
        if (Arrays.equals(change.key(), ClusterStorage.FORMAT)) {
            learn(decode(change.value()));
        }
    }

    private synchronized void rise(int version) {
        if (version > current()) {
            format.set(version);
            LOG.info("The cluster now works at version {}. Nodes of an older release can no longer start.", version);
        }
    }
}
