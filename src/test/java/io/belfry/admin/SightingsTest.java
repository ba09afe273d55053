package io.belfry.admin;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.trace.Sighting;
import io.belfry.trace.Stage;
import io.belfry.trace.Step;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class SightingsTest {
    private static Sighting step(UUID subscription, long atMillis, Stage stage) {
        return new Sighting.Stepped(null, subscription, atMillis, Step.of(stage, ""));
    }

    @Test
    void whatWasStoredDoesNotCountForACopyThatMovedOnDuringTheSearch() {
        UUID moved = UUID.randomUUID();
        UUID still = UUID.randomUUID();
        Sighting failed = step(still, 1, Stage.FAILED);
        Sighting delivered = step(moved, 2, Stage.DELIVERED);
        Sighting waiting = step(still, 3, Stage.WAITING);
        Sightings stored = new Sightings(List.of(step(moved, 3, Stage.WAITING), waiting));

        assertThat(new Sightings(List.of(failed, delivered))
                        .plus(stored, new Sightings(List.of(failed)))
                        .all())
                .containsExactlyInAnyOrder(failed, delivered, waiting);
    }
}
