package io.belfry.broker.shard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.broker.testing.SimQueue;
import io.belfry.broker.testing.Simulation;
import io.belfry.storage.Field;
import io.belfry.storage.Kind;
import io.belfry.storage.RecordWriter;
import io.belfry.storage.ShardFormat;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A shard that is held to format 1 stands in for one that older nodes hold back. */
class WritableFormatTest {
    private final Simulation sim = new Simulation();
    private final SimQueue standard = SimQueue.create(sim, "queue");

    @BeforeEach
    void holdBack() {
        sim.catalog.format().set(1);
    }

    @Test
    void whatTheOlderFormatHasIsWritten() {
        SimQueue.create(sim, "another");

        assertThat(sim.stored(Kind.QUEUE)).isEqualTo(2);
    }

    @Test
    void aNewerFieldIsNeverCommitted() {
        assertThatThrownBy(() -> sim.tell(
                        standard.arn(),
                        state -> state.context()
                                .transaction()
                                .put(
                                        Kind.ENTRY.key(1),
                                        new RecordWriter()
                                                .added(Field.SEALED_REASON, "newer", RecordWriter::text)
                                                .toBytes())))
                .hasMessageContaining("shard 0 broke");

        assertThat(sim.stored(Kind.ENTRY)).isZero();
    }

    @Test
    void aNewerKindIsNeverCommitted() {
        assertThatThrownBy(() -> sim.tell(
                        standard.arn(),
                        state -> state.context().transaction().put(Kind.SHARD_FORMAT.key(1), ShardFormat.NEW.encode())))
                .hasMessageContaining("shard 0 broke");

        assertThat(sim.diskOf(standard.arn()).get(Kind.SHARD_FORMAT.key(1))).isNull();
    }

    @Test
    void aFeatureThatAsksFirstIsRefusedWithTheReason() {
        assertThatThrownBy(() -> sim.tell(
                        standard.arn(), state -> state.context().format().require(Field.SEALED_REASON, "Sealing")))
                .hasMessageContaining("Sealing cannot be used until every node");
    }
}
