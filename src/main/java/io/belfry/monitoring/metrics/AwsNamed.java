package io.belfry.monitoring.metrics;

/** An enum constant that has a name in AWS's API. */
public interface AwsNamed {
    String awsName();
}
