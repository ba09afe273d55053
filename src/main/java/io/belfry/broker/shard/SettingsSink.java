package io.belfry.broker.shard;

import io.belfry.storage.Change;

/**
 * Builds a view from the stored records of a shard that may run on another node. After Kafka has compacted the
 * changelog, the records come in no useful order.
 */
@FunctionalInterface
public interface SettingsSink {
    /** It gets the changes to every kind of setting, and ignores those that are not its own. */
    void apply(int shard, Change change);
}
