package io.belfry.api.http.connection;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class LargeBodyLimiterTest {
    @Test
    void aBodyThatTurnsOutShortMakesRoomForTheNext() {
        LargeBodyLimiter largeBodies = new LargeBodyLimiter(100);
        AtomicInteger admitted = new AtomicInteger();
        LargeBodyLimiter.Turn unannounced = new LargeBodyLimiter.Turn(100, () -> {});
        assertThat(largeBodies.enter(unannounced)).isEqualTo(LargeBodyLimiter.Status.ADMITTED);
        assertThat(largeBodies.enter(new LargeBodyLimiter.Turn(99, admitted::incrementAndGet)))
                .isEqualTo(LargeBodyLimiter.Status.WAITING);

        largeBodies.shrink(unannounced, 1);

        assertThat(admitted).hasValue(1);
        assertThat(largeBodies.enter(new LargeBodyLimiter.Turn(1, admitted::incrementAndGet)))
                .isEqualTo(LargeBodyLimiter.Status.WAITING);
        largeBodies.leave(unannounced);
        assertThat(admitted).hasValue(2);
    }
}
