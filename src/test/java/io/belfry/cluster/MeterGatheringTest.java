package io.belfry.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class MeterGatheringTest {
    @Test
    void aFailedGatheringFailsOnlyThoseWhoWaitedForIt() {
        AtomicInteger begun = new AtomicInteger();
        MeterGathering gathering = new MeterGathering(() -> begun.incrementAndGet() == 1
                ? CompletableFuture.failedFuture(new IllegalStateException("a bad reading"))
                : CompletableFuture.completedFuture(true));

        assertThatThrownBy(gathering.next()::join).hasRootCauseMessage("a bad reading");
        gathering.next().join();

        assertThat(begun).hasValue(2);
    }
}
