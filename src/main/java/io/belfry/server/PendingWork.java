package io.belfry.server;

import io.belfry.broker.shard.ShardState;
import io.belfry.broker.shard.Shards;
import io.belfry.broker.state.IdleTime;
import io.belfry.monitoring.Monitor;
import io.belfry.monitoring.logs.StatusLogWriter;

/** What a server has yet to do, for whoever moves its clock. Its methods block, so they are not for an event loop. */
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

    /** Makes every part read the clock and start what is due, and tells how long they can then rest. */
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
