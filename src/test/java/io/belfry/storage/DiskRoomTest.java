package io.belfry.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.model.ApiException;
import io.belfry.model.Clock;
import io.belfry.model.ErrorCode;
import org.junit.jupiter.api.Test;

class DiskRoomTest {
    private long now = -5000;
    private long usable = 1000;
    private final DiskRoom room = new DiskRoom(() -> usable, 1000, new Clock() {
        @Override
        public long wallMillis() {
            return 0;
        }

        @Override
        public long monotonicMillis() {
            return now;
        }
    });

    @Test
    void refusesRetryablyBelowTheReserveAndLooksTenTimesASecond() {
        room.requireRoom();
        usable = 999;
        now += 99;
        room.requireRoom();
        now += 1;
        assertThatThrownBy(room::requireRoom)
                .isInstanceOfSatisfying(
                        ApiException.class, error -> assertThat(error.code()).isEqualTo(ErrorCode.SERVICE_UNAVAILABLE));

        usable = 1000;
        now += 100;
        assertThatCode(room::requireRoom).doesNotThrowAnyException();
    }
}
