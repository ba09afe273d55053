package io.belfry.monitoring.metrics;

import io.belfry.model.Arn;

/** One metric of one queue or topic. */
public record Series(Arn resource, Metric metric) {
    public MetricId id() {
        Namespace namespace = metric.namespace();
        return new MetricId(namespace.awsName(), metric.awsName(), namespace.dimensionsOf(resource.resource()));
    }
}
