package io.belfry.policy.retry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.LongSummaryStatistics;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class RetryPolicyTest {
    @ParameterizedTest
    @CsvSource({
        "LINEAR, 2, 64, 2 10 19 28 37 46 55 64",
        "ARITHMETIC, 2, 64, 2 4 8 15 24 35 48 64",
        "GEOMETRIC, 2, 64, 2 3 6 12 20 32 46 64",
        "EXPONENTIAL, 2, 64, 2 2 4 6 11 20 35 64",
        "EXPONENTIAL, 1, 64, 1 4 16 64",
        "GEOMETRIC, 5, 40, 5",
        "GEOMETRIC, 5, 40, 5 40",
        "GEOMETRIC, 5, 5, 5 5 5",
        "GEOMETRIC, 5, 6, 5 6 6"
    })
    void backoffFollowsItsCurve(BackoffFunction backoff, int min, int max, String seconds) {
        int retries = seconds.split(" ", -1).length;
        assertThat(schedule(new RetryPolicy(min, max, retries, 0, 0, 0, backoff)))
                .isEqualTo(seconds);
    }

    @Test
    void phasesComeInOrder() {
        assertThat(schedule(new RetryPolicy(3, 30, 9, 2, 2, 2, BackoffFunction.LINEAR)))
                .isEqualTo("0 0 3 3 3 16 30 30 30");
        assertThat(schedule(new RetryPolicy(3, 30, 3, 1, 1, 1, BackoffFunction.LINEAR)))
                .isEqualTo("0 3 30");
        assertThat(schedule(RetryPolicy.HTTP_DEFAULT)).isEqualTo("20 20 20");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 4})
    void retryOutsideTheScheduleHasNoDelay(int retry) {
        assertThatThrownBy(() -> RetryPolicy.HTTP_DEFAULT.delayMillis(retry))
                .isInstanceOf(IndexOutOfBoundsException.class);
    }

    @ParameterizedTest
    @EnumSource
    void delaysNeverShrinkAndJitterStaysInBounds(BackoffFunction backoff) {
        SplittableRandom random = new SplittableRandom(11);
        for (int i = 0; i < 300; i++) {
            int min = random.nextInt(1, 50);
            int max = min + random.nextInt(1 << random.nextInt(12));
            RetryPolicy policy =
                    new RetryPolicy(min, max, random.nextInt(5, 101), 1, random.nextInt(3), random.nextInt(3), backoff);
            assertThat(policy.jitteredDelayMillis(1, random)).isZero();
            for (int retry = 2; retry <= policy.retries(); retry++) {
                long delay = policy.delayMillis(retry);
                assertThat(delay).isBetween(policy.delayMillis(retry - 1), max * 1000L);
                assertThat(policy.jitteredDelayMillis(retry, random))
                        .isBetween(delay * 9 / 10, delay * 11 / 10)
                        .isBetween(min * 1000L, max * 1000L);
            }
        }
    }

    @Test
    void jitterSpreadsBothWays() {
        SplittableRandom random = new SplittableRandom(3);
        RetryPolicy policy = new RetryPolicy(10, 30, 3, 0, 0, 0, BackoffFunction.LINEAR);
        LongSummaryStatistics delays = LongStream.generate(() -> policy.jitteredDelayMillis(2, random))
                .limit(500)
                .summaryStatistics();
        assertThat(delays.getMin()).isLessThan(18_200);
        assertThat(delays.getMax()).isGreaterThan(21_800);
    }

    private static String schedule(RetryPolicy policy) {
        return IntStream.rangeClosed(1, policy.retries())
                .mapToObj(retry -> Long.toString(policy.delayMillis(retry) / 1000))
                .collect(Collectors.joining(" "));
    }
}
