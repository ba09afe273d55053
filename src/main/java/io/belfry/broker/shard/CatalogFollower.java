package io.belfry.broker.shard;

import io.belfry.broker.kms.KmsKeyStore;
import io.belfry.broker.queue.QueueInfo;
import io.belfry.broker.topic.TopicFollower;
import io.belfry.common.crypto.Sealer;
import io.belfry.model.Arn;
import io.belfry.storage.Change;
import io.belfry.storage.Kind;
import io.belfry.storage.RecordReader;
import java.util.List;
import java.util.stream.Stream;

/** Updates a node's catalog from the changed records of all shards. In a cluster, nothing else writes the catalog. */
public final class CatalogFollower implements SettingsSink {
    private final Catalog catalog;
    private final Sealer sealer;
    private final List<TopicFollower> topics;

    public CatalogFollower(Catalog catalog, Sealer sealer) {
        this.catalog = catalog;
        this.sealer = sealer;
        this.topics = Stream.generate(() -> new TopicFollower(catalog.topics(), sealer))
                .limit(catalog.shardCount())
                .toList();
    }

    @Override
    public void apply(int shard, Change change) {
        byte[] value = change.value();
        switch (Kind.of(change.key())) {
            case QUEUE -> {
                Arn arn = Arn.parse(Kind.nameIn(change.key()));
                if (value == null) {
                    catalog.queues().remove(arn);
                    catalog.localMeters().queues().remove(arn);
                } else {
                    catalog.queues().put(arn, QueueInfo.decode(new RecordReader(value)));
                }
            }
            case TOPIC -> {
                Arn arn = Arn.parse(Kind.nameIn(change.key()));
                topics.get(shard).setTopic(arn, value);
                if (value == null) {
                    catalog.localMeters().topics().remove(arn);
                }
            }
            case SUBSCRIPTION -> topics.get(shard).setSubscription(change.key(), value);
            case KMS_KEY, KMS_ALIAS, OUTSIDE_KEY -> KmsKeyStore.follow(change, catalog.kmsCipher(), sealer);
            default -> {}
        }
    }
}
