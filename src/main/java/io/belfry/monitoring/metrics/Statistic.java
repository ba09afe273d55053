package io.belfry.monitoring.metrics;

/** The statistics that can be computed from a {@link Tally}. Percentiles cannot be. */
public enum Statistic implements AwsNamed {
    SAMPLE_COUNT("SampleCount"),
    AVERAGE("Average"),
    SUM("Sum"),
    MINIMUM("Minimum"),
    MAXIMUM("Maximum");

    private final String awsName;

    Statistic(String awsName) {
        this.awsName = awsName;
    }

    @Override
    public String awsName() {
        return awsName;
    }

    public double of(Tally tally) {
        return switch (this) {
            case SAMPLE_COUNT -> (double) tally.count();
            case AVERAGE -> (double) tally.sum() / tally.count();
            case SUM -> (double) tally.sum();
            case MINIMUM -> (double) tally.minimum();
            case MAXIMUM -> (double) tally.maximum();
        };
    }
}
