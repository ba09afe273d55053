package io.belfry.cli.bench;

import org.jspecify.annotations.Nullable;

/**
 * What a benchmark measured.
 *
 * @param receivedPerSecond copies received and deleted
 * @param firstError null if no call failed
 */
public record BenchReport(
        double sentPerSecond,
        double receivedPerSecond,
        double medianAckMillis,
        double p99AckMillis,
        Check check,
        @Nullable String firstError) {

    /** @param wrong copies with a damaged body, or in a queue whose filter they do not pass */
    public record Check(long acknowledged, long lost, long duplicates, long wrong, long outOfOrder, long errors) {
        public boolean isClean() {
            return acknowledged > 0 && lost + wrong + outOfOrder + errors == 0;
        }
    }
}
