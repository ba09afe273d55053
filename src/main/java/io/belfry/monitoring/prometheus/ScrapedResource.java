package io.belfry.monitoring.prometheus;

import io.belfry.common.meter.Count;
import io.belfry.common.meter.Meter;
import org.jspecify.annotations.Nullable;

/** A topic, queue or subscription during one scrape. */
interface ScrapedResource {
    /**
     * The label value for the sum of the resources that have no series of their own. It cannot be mistaken for an ARN.
     */
    String OTHER = "other";

    /** Identifies the resource from one scrape to the next. */
    Object id();

    /**
     * Null until something is counted. A different meter for the same resource means that its counts restarted from
     * zero.
     */
    @Nullable
    Meter<?> meter();

    String labels();

    boolean isInTrouble();

    static <C extends Enum<C> & Count> long read(@Nullable Meter<C> meter, C count) {
        return meter == null ? 0 : meter.get(count);
    }
}
