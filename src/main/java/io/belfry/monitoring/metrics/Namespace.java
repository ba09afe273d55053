package io.belfry.monitoring.metrics;

import io.belfry.broker.topic.DirectTopic;
import io.belfry.model.Arn;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The CloudWatch namespaces, one for each kind of resource that has metrics. */
public enum Namespace {
    SNS("AWS/SNS", "sns", "TopicName"),
    SQS("AWS/SQS", "sqs", "QueueName");

    private static final MetricId.Dimension DIRECT_SMS = new MetricId.Dimension("PhoneNumber", "PhoneNumberDirect");

    private final String awsName;
    private final String service;
    private final String dimension;

    Namespace(String awsName, String service, String dimension) {
        this.awsName = awsName;
        this.service = service;
        this.dimension = dimension;
    }

    static Namespace of(Arn resource) {
        return resource.service().equals(SNS.service) ? SNS : SQS;
    }

    public String awsName() {
        return awsName;
    }

    public String service() {
        return service;
    }

    /**
     * The resource's dimensions, sorted by name. Direct publishes have no topic, so AWS gives them dimensions of their
     * own.
     */
    List<MetricId.Dimension> dimensionsOf(String resource) {
        String[] path = resource.split("/", -1);
        if (resource.equals(DirectTopic.SMS)) {
            return List.of(DIRECT_SMS);
        }
        return path.length == 3
                ? List.of(new MetricId.Dimension("Application", path[2]), new MetricId.Dimension("Platform", path[1]))
                : List.of(new MetricId.Dimension(dimension, resource));
    }

    /** The reverse of {@link #dimensionsOf}, or null. */
    @Nullable
    String resourceOf(List<MetricId.Dimension> given) {
        if (given.isEmpty()) {
            return null;
        }
        String first = given.get(0).value();
        String resource = given.size() > 1
                ? "app/" + given.get(1).value() + '/' + first
                : given.contains(DIRECT_SMS) ? DirectTopic.SMS : first;
        return dimensionsOf(resource).equals(given) ? resource : null;
    }

    public String dimension() {
        return dimension;
    }
}
