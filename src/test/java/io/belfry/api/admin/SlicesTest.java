package io.belfry.api.admin;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.List;
import org.junit.jupiter.api.Test;

class SlicesTest {
    @Test
    void aLaterStepThatThrowsFailsTheWork() {
        Promise<Boolean> first = Promise.promise();
        Future<Void> work = Slices.each(List.of(1, 2), item -> {
            if (item == 2) {
                throw new IllegalStateException("second");
            }
            return first.future();
        });
        first.complete(true);
        assertThat(work.cause()).hasMessage("second");
    }
}
