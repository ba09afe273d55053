package io.belfry.monitoring.metrics;

import java.util.List;

/** How a metric's samples are computed from two readings of a meter. */
sealed interface Source {
    Tally tally(Change change);

    /** A meter's previous and current values, in the order of its counts. */
    @SuppressWarnings("EnumOrdinal") // Only an index, never stored.
    record Change(long[] before, long[] after, long nowMillis) {
        long value(Enum<?> count) {
            return after[count.ordinal()];
        }

        long growth(Enum<?> count) {
            return value(count) - before[count.ordinal()];
        }
    }

    /** A sample of 1 for each event. */
    record Events(List<Enum<?>> counts) implements Source {
        @Override
        public Tally tally(Change change) {
            long events = 0;
            for (Enum<?> count : counts) {
                events += change.growth(count);
            }
            return new Tally(events, events, 1, 1);
        }
    }

    /** A 1 for each failure and a 0 for each success, so that the average is the rate of failure. */
    record Failures(Enum<?> failed, Enum<?> succeeded) implements Source {
        @Override
        public Tally tally(Change change) {
            long bad = change.growth(failed);
            long good = change.growth(succeeded);
            return new Tally(bad + good, bad, good > 0 ? 0 : 1, bad > 0 ? 1 : 0);
        }
    }

    record Sizes(Enum<?> messages, Enum<?> bytes, Enum<?> smallest, Enum<?> largest) implements Source {
        @Override
        public Tally tally(Change change) {
            long count = change.growth(messages);
            long sum = change.growth(bytes);
            // The four counts are not read atomically, so the previous reading may already have taken and reset the
            // smallest and largest size. The mean then stands in for them.
            long mean = sum / Math.max(1, count);
            long least = change.value(smallest);
            long most = change.value(largest);
            return new Tally(count, sum, least == 0 ? mean : least, most == 0 ? mean : most);
        }
    }

    record Level(Enum<?> gauge) implements Source {
        @Override
        public Tally tally(Change change) {
            return Tally.of(Math.max(0, change.value(gauge)));
        }
    }

    record Age(Enum<?> since) implements Source {
        @Override
        public Tally tally(Change change) {
            long sinceMillis = change.value(since);
            return Tally.of(sinceMillis == 0 ? 0 : Math.max(0, change.nowMillis - sinceMillis) / 1000);
        }
    }
}
