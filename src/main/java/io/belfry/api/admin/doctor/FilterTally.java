package io.belfry.api.admin.doctor;

import io.belfry.common.meter.Meter;
import io.belfry.common.meter.SubscriptionCount;

/**
 * What a subscription's present filter has done since the server started.
 *
 * @param sinceMatch how many it has rejected since the last that it passed
 */
record FilterTally(long seen, long passed, long sinceMatch) {
    /** Fewer messages say nothing. */
    static final int SAMPLE = 10;

    /** If this many should have passed and none did, it is not chance. */
    private static final int SURPRISING_ABSENCE = 8;

    private static final int MESSAGES_FOR_EACH_FILTER = 5;
    private static final int FAIR_SHARE_DIVISOR = 20;

    static FilterTally of(long fannedOut, Meter<SubscriptionCount> meter) {
        long start = Math.max(
                meter.get(SubscriptionCount.FANNED_OUT_BEFORE), meter.get(SubscriptionCount.FANNED_OUT_BEFORE_FILTER));
        return new FilterTally(
                fannedOut - start,
                meter.get(SubscriptionCount.MATCHED) - meter.get(SubscriptionCount.MATCHED_BEFORE_FILTER),
                fannedOut - Math.max(start, meter.get(SubscriptionCount.FANNED_OUT_AT_MATCH)));
    }

    /** It used to pass a share of the messages, and now passes none. */
    boolean hasStopped() {
        return sinceMatch >= SAMPLE && (double) sinceMatch * passed / (seen - sinceMatch + 1) >= SURPRISING_ABSENCE;
    }

    /** @param filters on the topic: where many divide its messages between them, each rightly passes few */
    boolean passesNearlyNothing(int filters) {
        return seen >= Math.max(SAMPLE, (long) MESSAGES_FOR_EACH_FILTER * filters)
                && (double) passed * FAIR_SHARE_DIVISOR * filters < seen;
    }
}
