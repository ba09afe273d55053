package io.belfry.broker.shard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.fail;

import io.belfry.common.crypto.Primitives;
import io.belfry.common.crypto.Sealer;
import io.belfry.common.meter.Meters;
import io.belfry.model.Clock;
import io.belfry.storage.MemoryStore;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Shards that come and go, as they do on a node of a cluster. */
class ShardsOfANodeTest {
    private final Shards shards = new Shards(Catalog.ofNode(2, new Meters(1)));

    @BeforeEach
    void start() {
        shards.host()
                .startEmpty(ShardEnvironment.sendingNothing(
                        shards.catalog(),
                        Clock.SYSTEM,
                        new Sealer(1, Primitives.randomKey()),
                        shards.outboxTransport()));
    }

    @AfterEach
    void stop() {
        shards.close();
    }

    @Test
    void aShardWhoseWatcherThrowsIsReleasedAgain() {
        List<String> told = new ArrayList<>();
        shards.host().watch(new ShardHost.Watcher() {
            @Override
            public void arrived(int shard) {
                told.add("arrived");
            }

            @Override
            public void left(int shard) {
                told.add("left");
            }
        });
        shards.host().watch(shard -> {
            throw new IllegalStateException("no history");
        });

        assertThatThrownBy(() ->
                        shards.host().adopt(1, new ShardHost.Ownership(new MemoryStore(), () -> true, () -> null)))
                .hasMessage("no history");

        assertThat(shards.host().isHeld(1)).isFalse();
        assertThat(told).containsExactly("arrived", "left");
    }

    @Test
    void outboxBatchesThatCannotBeSentAreLoggedButNotEachOne() {
        OutboxTransport outboxTransport = shards.outboxTransport();
        PrintStream realErrors = System.err;
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        System.setErr(new PrintStream(log, true, UTF_8));
        try {
            for (int i = 0; i < 100; i++) {
                outboxTransport.send(0, 1, List.of(), () -> fail("no shard is here to store it"));
            }
        } finally {
            System.setErr(realErrors);
        }

        assertThat(log.toString(UTF_8)
                        .lines()
                        .filter(line -> line.contains("Shard 0 could not pass messages to shard 1")))
                .hasSize(1);
    }
}
