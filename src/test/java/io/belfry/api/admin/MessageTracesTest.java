package io.belfry.api.admin;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.broker.trace.MessageTrace;
import io.belfry.broker.trace.Stage;
import io.belfry.broker.trace.TraceStep;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class MessageTracesTest {
    private static MessageTrace step(UUID subscription, long atMillis, Stage stage) {
        return new MessageTrace.Stepped(null, subscription, atMillis, TraceStep.of(stage, ""));
    }

    @Test
    void whatWasStoredDoesNotCountForACopyThatMovedOnDuringTheSearch() {
        UUID moved = UUID.randomUUID();
        UUID still = UUID.randomUUID();
        MessageTrace failed = step(still, 1, Stage.FAILED);
        MessageTrace delivered = step(moved, 2, Stage.DELIVERED);
        MessageTrace waiting = step(still, 3, Stage.WAITING);
        MessageTraces stored = new MessageTraces(List.of(step(moved, 3, Stage.WAITING), waiting));

        assertThat(new MessageTraces(List.of(failed, delivered))
                        .plus(stored, new MessageTraces(List.of(failed)))
                        .all())
                .containsExactlyInAnyOrder(failed, delivered, waiting);
    }
}
