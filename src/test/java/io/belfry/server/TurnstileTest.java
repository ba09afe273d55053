package io.belfry.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class TurnstileTest {
    @Test
    void aBodyThatTurnsOutShortMakesRoomForTheNext() {
        Turnstile turnstile = new Turnstile(100);
        AtomicInteger admitted = new AtomicInteger();
        Turnstile.Turn unannounced = new Turnstile.Turn(100, () -> {});
        assertThat(turnstile.enter(unannounced)).isEqualTo(Turnstile.Place.INSIDE);
        assertThat(turnstile.enter(new Turnstile.Turn(99, admitted::incrementAndGet)))
                .isEqualTo(Turnstile.Place.WAITING);

        turnstile.shrink(unannounced, 1);

        assertThat(admitted).hasValue(1);
        assertThat(turnstile.enter(new Turnstile.Turn(1, admitted::incrementAndGet)))
                .isEqualTo(Turnstile.Place.WAITING);
        turnstile.leave(unannounced);
        assertThat(admitted).hasValue(2);
    }
}
