package io.belfry.monitoring.alarms;

import io.belfry.monitoring.metrics.AwsNamed;

/** What a period without a point counts as. */
enum MissingData implements AwsNamed {
    MISSING("missing"),
    NOT_BREACHING("notBreaching"),
    BREACHING("breaching"),
    IGNORE("ignore");

    private final String awsName;

    MissingData(String awsName) {
        this.awsName = awsName;
    }

    @Override
    public String awsName() {
        return awsName;
    }
}
