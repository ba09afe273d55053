package io.belfry.monitoring.prometheus;

import io.belfry.common.meter.Count;
import io.belfry.common.meter.Meter;
import org.jspecify.annotations.Nullable;

/** A topic, queue or subscription during one scrape. */
interface Resource {
    /** The label value under which those without series of their own are summed. No ARN looks like it. */
    String OTHER = "other";

    /** The same from scrape to scrape. */
    Object key();

    /** Null until something is counted. Another one under the same key means that counting began anew. */
    @Nullable
    Meter<?> meter();

    String labels();

    boolean isInTrouble();

    static <C extends Enum<C> & Count> long read(@Nullable Meter<C> meter, C count) {
        return meter == null ? 0 : meter.get(count);
    }
}
