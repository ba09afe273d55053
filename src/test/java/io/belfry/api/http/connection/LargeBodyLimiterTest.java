package io.belfry.api.http.connection;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class LargeBodyLimiterTest {
    private static final Owner SENDER = Owner.claiming("192.0.2.1", "AWS4-HMAC-SHA256 Credential=FLOODER/20270101");

    @Test
    void aSenderThatHasFilledItsLineLeavesRoomForOthersEvenBehindOneProxy() {
        LargeBodyLimiter largeBodies = new LargeBodyLimiter(1000);
        int accepted = 0;
        while (largeBodies.enter(largeBodies.new Turn(SENDER, 10, () -> {})) != LargeBodyLimiter.Status.NOT_ADMITTED) {
            accepted++;
        }

        assertThat(accepted).isGreaterThan(256);
        for (Owner other : List.of(
                Owner.claiming("192.0.2.1", "AWS4-HMAC-SHA256 Credential=QUIET/20270101"),
                Owner.claiming("192.0.2.2", "AWS4-HMAC-SHA256 Credential=FLOODER/20270101"))) {
            assertThat(largeBodies.enter(largeBodies.new Turn(other, 10, () -> {})))
                    .isEqualTo(LargeBodyLimiter.Status.ADMITTED);
        }
    }

    @Test
    void aBodyThatTurnsOutShortMakesRoomForTheNext() {
        LargeBodyLimiter largeBodies = new LargeBodyLimiter(100);
        AtomicInteger admitted = new AtomicInteger();
        LargeBodyLimiter.Turn unannounced = largeBodies.new Turn(SENDER, 100, () -> {});
        assertThat(largeBodies.enter(unannounced)).isEqualTo(LargeBodyLimiter.Status.ADMITTED);
        LargeBodyLimiter.Turn next = largeBodies.new Turn(SENDER, 99, admitted::incrementAndGet);
        assertThat(largeBodies.enter(next)).isEqualTo(LargeBodyLimiter.Status.WAITING);

        largeBodies.shrink(unannounced, 1);

        assertThat(admitted).hasValue(1);
        assertThat(largeBodies.enter(largeBodies.new Turn(SENDER, 1, admitted::incrementAndGet)))
                .isEqualTo(LargeBodyLimiter.Status.WAITING);
        largeBodies.leave(next);
        assertThat(admitted).hasValue(2);
    }
}
