package io.belfry.policy.retry;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** How delays grow from the minimum to the maximum. AWS publishes only a graph, so the curves are fits to a timed run. */
public enum BackoffFunction {
    LINEAR,
    ARITHMETIC,
    GEOMETRIC,
    EXPONENTIAL;

    /** Keeps a power that should be whole, but comes out a hair less, from being rounded down a second. */
    private static final double ROUNDING_SLACK = 1e-9;

    /** Ignores case, since the CDK writes capitals. */
    static @Nullable BackoffFunction named(String name) {
        return Arrays.stream(values())
                .filter(each -> each.name().equalsIgnoreCase(name))
                .findAny()
                .orElse(null);
    }

    /** Whole seconds above the minimum: none at step 0, even if it is the only one, and all of the span at the last. */
    int secondsAboveMinimum(int step, int lastStep, int span) {
        if (step == 0 || span == 0) {
            return 0;
        }
        if (step == lastStep) {
            return span;
        }
        double progress = (double) step / lastStep;
        double seconds = switch (this) {
            case LINEAR -> span * progress;
            case ARITHMETIC -> span * progress * (step + 1) / (lastStep + 1);
            case GEOMETRIC -> Math.pow(step, Math.log(span) / Math.log(lastStep));
            case EXPONENTIAL -> Math.pow(span + 1, progress) - 1;
        };
        return (int) (seconds + ROUNDING_SLACK);
    }
}
