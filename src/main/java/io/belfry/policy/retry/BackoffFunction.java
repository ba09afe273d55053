package io.belfry.policy.retry;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * How delays grow from the minimum to the maximum. AWS publishes only a graph, so the curves are fitted to observed
 * delays.
 */
public enum BackoffFunction {
    LINEAR,
    ARITHMETIC,
    GEOMETRIC,
    EXPONENTIAL;

    /** Keeps floating-point error from rounding a whole number of seconds down to the one below. */
    private static final double ROUNDING_SLACK = 1e-9;

    /** Ignores case, since the CDK writes capitals. */
    static @Nullable BackoffFunction named(String name) {
        return Arrays.stream(values())
                .filter(each -> each.name().equalsIgnoreCase(name))
                .findAny()
                .orElse(null);
    }

    /**
     * The delay above the minimum, in whole seconds. It is 0 at step 0, even if that is the only step, and the whole
     * span at the last step.
     */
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
