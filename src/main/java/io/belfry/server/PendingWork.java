package io.belfry.server;

import io.belfry.broker.shard.ShardState;
import io.belfry.broker.shard.Shards;
import io.belfry.broker.state.IdleTime;
import io.belfry.monitoring.Monitor;
import io.belfry.monitoring.logs.StatusLogWriter;

/**
 * Tells whoever moves a test clock what the server still has to do. Its methods block, so no event loop may call them.
 */
public final class PendingWork {
    private final Shards shards;
    private final ConfiguredResources resources;
    private final Monitor monitor;
    private final StatusLogWriter statusLog;

    PendingWork(Shards shards, ConfiguredResources resources, Monitor monitor, StatusLogWriter statusLog) {
        this.resources = resources;
        this.shards = shards;
        this.monitor = monitor;
        this.statusLog = statusLog;
    }

    /** Makes every part read the clock and start what is due. Returns how long they will then be idle. */
    public IdleTime look() {
        IdleTime idleTime = IdleTime.ENDLESS;
        for (int shard = 0; shard < shards.catalog().shardCount(); shard++) {
            idleTime = idleTime.and(
                    shards.ask(shard, ShardState::idleTimeAfterTurn).await().join());
        }
        return idleTime.and(resources.catchUp());
    }

    public void evaluateAlarms() {
        monitor.tick();
    }

    public void storeLogs() {
        statusLog.flush();
    }
}
