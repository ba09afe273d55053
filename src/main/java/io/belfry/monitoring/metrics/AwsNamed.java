package io.belfry.monitoring.metrics;

/** A choice that AWS spells in its own way. */
public interface AwsNamed {
    String awsName();
}
