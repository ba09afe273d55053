package io.belfry.broker.resend;

/**
 * How many messages a run sends at once, and how fast.
 *
 * @param perSecond 0 for as fast as it goes
 */
public record Pacing(int largestSlice, int perSecond) {
    private static final int SLICES_PER_SECOND = 10;

    int sliceSize() {
        return Math.max(1, perSecond == 0 ? largestSlice : Math.min(largestSlice, perSecond / SLICES_PER_SECOND));
    }

    /** How long that many messages should take. It is rounded up, since the rate is a limit. */
    long millisFor(int messages) {
        return perSecond == 0 ? 0 : (1000L * messages + perSecond - 1) / perSecond;
    }
}
