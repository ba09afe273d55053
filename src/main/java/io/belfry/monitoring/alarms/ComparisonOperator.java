package io.belfry.monitoring.alarms;

import io.belfry.monitoring.metrics.AwsNamed;

/** How a data point is compared with the threshold. */
enum ComparisonOperator implements AwsNamed {
    AT_LEAST("GreaterThanOrEqualToThreshold", "greater than or equal to"),
    ABOVE("GreaterThanThreshold", "greater than"),
    BELOW("LessThanThreshold", "less than"),
    AT_MOST("LessThanOrEqualToThreshold", "less than or equal to");

    private final String awsName;
    final String words;

    ComparisonOperator(String awsName, String words) {
        this.awsName = awsName;
        this.words = words;
    }

    @Override
    public String awsName() {
        return awsName;
    }

    boolean breaches(double value, double threshold) {
        return switch (this) {
            case AT_LEAST -> value >= threshold;
            case ABOVE -> value > threshold;
            case BELOW -> value < threshold;
            case AT_MOST -> value <= threshold;
        };
    }
}
