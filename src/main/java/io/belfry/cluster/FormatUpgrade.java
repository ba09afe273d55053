package io.belfry.cluster;

import io.belfry.model.Printable;
import io.belfry.storage.Change;
import io.belfry.storage.Format;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes a stopped cluster's topics out of format 1. One commit changes their version, and from then on the first release
 * refuses to start. Each shard's records are rewritten later, by the node that loads the shard.
 */
final class FormatUpgrade {
    private static final Logger LOG = LoggerFactory.getLogger(FormatUpgrade.class);
    private static final String LAG = TopicConfig.MAX_COMPACTION_LAG_MS_CONFIG;
    private static final long LAG_MILLIS = Duration.ofDays(1).toMillis();

    private FormatUpgrade() {}

    /** @param follower the one that fills the secrets */
    static void run(Kafka kafka, ClusterSecrets secrets, SettingsFollower follower) {
        boundCompactionLag(kafka);
        follower.await(0, secrets.claim().settings());
        // Another node may have been quicker.
        if (ClusterVersion.decode(secrets.get(ClusterStorage.FORMAT)) == Format.FIRST) {
            secrets.commit(
                    List.of(new Change(ClusterStorage.FORMAT, ClusterVersion.encode(ClusterVersion.FIRST_ROLLING))));
            LOG.info("The cluster's topics now have format version {}", ClusterVersion.FIRST_ROLLING);
        }
    }

    /** Only compaction drops what format 1 stored in clear, and Kafka may otherwise put that off for ever. */
    private static void boundCompactionLag(Kafka kafka) {
        ConfigResource changelog = new ConfigResource(ConfigResource.Type.TOPIC, kafka.changelog());
        try (Admin admin = kafka.admin()) {
            Config config = KafkaTopics.await(
                            admin.describeConfigs(List.of(changelog)).all())
                    .values()
                    .iterator()
                    .next();
            ConfigEntry present = config.get(LAG);
            if (present == null || Long.parseLong(present.value()) > LAG_MILLIS) {
                AlterConfigOp set =
                        new AlterConfigOp(new ConfigEntry(LAG, Long.toString(LAG_MILLIS)), AlterConfigOp.OpType.SET);
                KafkaTopics.await(admin.incrementalAlterConfigs(Map.of(changelog, List.of(set)))
                        .all());
            }
        } catch (KafkaException e) {
            LOG.warn(
                    "Set {}={} on {}, so that Kafka drops the deduplication ids and failure reasons that are there in clear. Belfry could not: {}",
                    LAG,
                    LAG_MILLIS,
                    kafka.changelog(),
                    Printable.of(KafkaTopics.reasonOf(e)));
        }
    }
}
