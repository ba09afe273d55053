package io.belfry.api.cloudwatch;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.cloudwatch.model.Datapoint;

class FastClockTest extends Watched {
    @Test
    void aClockThatIsFastForAMomentExpiresNoHistory() {
        send(queue("q"), "a", "b");
        putAlarm("alarm", SENT, alarm -> {});
        pass(60);
        var history = watch.describeAlarmHistory().alarmHistoryItems();

        clockError = Duration.ofDays(500);
        pass(10);
        clockError = Duration.ZERO;
        pass(10);

        assertThat(ofQueue("q", SENT, 60)).map(Datapoint::sum).contains(2.0);
        assertThat(watch.describeAlarmHistory().alarmHistoryItems())
                .isNotEmpty()
                .containsAll(history);
    }
}
