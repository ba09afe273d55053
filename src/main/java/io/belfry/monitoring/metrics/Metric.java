package io.belfry.monitoring.metrics;

import static io.belfry.monitoring.metrics.Namespace.SNS;
import static io.belfry.monitoring.metrics.Namespace.SQS;

import io.belfry.common.meter.QueueCount;
import io.belfry.common.meter.TopicCount;
import io.belfry.common.model.Arn;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** AWS's metrics, and how each follows from the meters. The order is stored, so this list grows only at its end. */
@SuppressWarnings("ImmutableEnumChecker") // A source is a record of enum constants.
public enum Metric {
    PUBLISHED(SNS, "NumberOfMessagesPublished", events(TopicCount.PUBLISHED)),
    PUBLISH_SIZE(
            SNS,
            "PublishSize",
            new Source.Sizes(
                    TopicCount.PUBLISHED,
                    TopicCount.PUBLISHED_BYTES,
                    TopicCount.SMALLEST_BYTES,
                    TopicCount.LARGEST_BYTES)),
    DELIVERED(SNS, "NumberOfNotificationsDelivered", events(TopicCount.DELIVERED)),
    FAILED(SNS, "NumberOfNotificationsFailed", new Source.Failures(TopicCount.FAILED, TopicCount.DELIVERED)),
    DEAD_LETTERED(SNS, "NumberOfNotificationsRedrivenToDlq", events(TopicCount.DEAD_LETTERED)),
    DEAD_LETTER_FAILED(SNS, "NumberOfNotificationsFailedToRedriveToDlq", events(TopicCount.DEAD_LETTER_FAILED)),
    FILTERED(
            SNS,
            "NumberOfNotificationsFilteredOut",
            events(
                    TopicCount.FILTERED_BY_ATTRIBUTES,
                    TopicCount.FILTERED_BY_BODY,
                    TopicCount.FILTERED_NO_ATTRIBUTES,
                    TopicCount.FILTERED_INVALID_ATTRIBUTES,
                    TopicCount.FILTERED_INVALID_BODY)),
    FILTERED_BY_ATTRIBUTES(
            SNS, "NumberOfNotificationsFilteredOut-MessageAttributes", events(TopicCount.FILTERED_BY_ATTRIBUTES)),
    FILTERED_BY_BODY(SNS, "NumberOfNotificationsFilteredOut-MessageBody", events(TopicCount.FILTERED_BY_BODY)),
    FILTERED_NO_ATTRIBUTES(
            SNS, "NumberOfNotificationsFilteredOut-NoMessageAttributes", events(TopicCount.FILTERED_NO_ATTRIBUTES)),
    FILTERED_INVALID_ATTRIBUTES(
            SNS, "NumberOfNotificationsFilteredOut-InvalidAttributes", events(TopicCount.FILTERED_INVALID_ATTRIBUTES)),
    FILTERED_INVALID_BODY(
            SNS, "NumberOfNotificationsFilteredOut-InvalidMessageBody", events(TopicCount.FILTERED_INVALID_BODY)),
    REPLAY_DELIVERED(SNS, "NumberOfReplayedNotificationsDelivered", events(TopicCount.REPLAY_DELIVERED)),
    REPLAY_FAILED(SNS, "NumberOfReplayedNotificationsFailed", events(TopicCount.REPLAY_FAILED)),
    SENT(SQS, "NumberOfMessagesSent", events(QueueCount.SENT)),
    SENT_SIZE(
            SQS,
            "SentMessageSize",
            new Source.Sizes(
                    QueueCount.SENT, QueueCount.SENT_BYTES, QueueCount.SMALLEST_BYTES, QueueCount.LARGEST_BYTES)),
    RECEIVED(SQS, "NumberOfMessagesReceived", events(QueueCount.RECEIVED)),
    EMPTY_RECEIVES(SQS, "NumberOfEmptyReceives", events(QueueCount.EMPTY_RECEIVES)),
    DELETED(SQS, "NumberOfMessagesDeleted", events(QueueCount.DELETED)),
    DEDUPLICATED(SQS, "NumberOfDeduplicatedSentMessages", events(QueueCount.DEDUPLICATED)),
    VISIBLE(SQS, "ApproximateNumberOfMessagesVisible", new Source.Level(QueueCount.VISIBLE)),
    IN_FLIGHT(SQS, "ApproximateNumberOfMessagesNotVisible", new Source.Level(QueueCount.IN_FLIGHT)),
    DELAYED(SQS, "ApproximateNumberOfMessagesDelayed", new Source.Level(QueueCount.DELAYED)),
    OLDEST_AGE(SQS, "ApproximateAgeOfOldestMessage", new Source.Age(QueueCount.OLDEST_SINCE_MILLIS)),
    GROUPS_IN_FLIGHT(
            SQS, "ApproximateNumberOfGroupsWithInflightMessages", new Source.Level(QueueCount.GROUPS_IN_FLIGHT));

    static final List<Metric> ALL = List.of(values());
    private static final Set<Metric> FIFO_ONLY =
            EnumSet.of(REPLAY_DELIVERED, REPLAY_FAILED, DEDUPLICATED, GROUPS_IN_FLIGHT);

    private final Namespace namespace;
    private final String awsName;
    private final Source source;

    Metric(Namespace namespace, String awsName, Source source) {
        this.namespace = namespace;
        this.awsName = awsName;
        this.source = source;
    }

    /** The metrics that a queue or topic has. */
    public static List<Metric> of(Arn resource) {
        List<Metric> own = new ArrayList<>();
        Namespace namespace = Namespace.of(resource);
        for (Metric metric : ALL) {
            if (metric.namespace == namespace && (resource.isFifo() || !FIFO_ONLY.contains(metric))) {
                own.add(metric);
            }
        }
        return own;
    }

    public String awsName() {
        return awsName;
    }

    public String unit() {
        if (source instanceof Source.Sizes) {
            return "Bytes";
        }
        return source instanceof Source.Age ? "Seconds" : "Count";
    }

    Namespace namespace() {
        return namespace;
    }

    Source source() {
        return source;
    }

    /** Whether a later reading replaces an earlier one, where counts would add up. */
    boolean isGauge() {
        return source instanceof Source.Level || source instanceof Source.Age;
    }

    /** Whether an active resource with nothing to say reports zero. No message has no size. */
    boolean hasZero() {
        return !(source instanceof Source.Sizes);
    }

    private static Source events(Enum<?>... counts) {
        return new Source.Events(List.of(counts));
    }
}
