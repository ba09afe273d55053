package io.belfry.monitoring.metrics;

import static io.belfry.monitoring.metrics.Namespace.SNS;
import static io.belfry.monitoring.metrics.Namespace.SQS;

import io.belfry.common.meter.QueueCount;
import io.belfry.common.meter.TopicCount;
import io.belfry.model.Arn;
import io.belfry.model.StoredEnum;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** The CloudWatch metrics of SNS and SQS, and how each is computed from the meters. */
@SuppressWarnings("ImmutableEnumChecker") // A source is a record of enum constants.
public enum Metric implements StoredEnum {
    PUBLISHED(0, SNS, "NumberOfMessagesPublished", events(TopicCount.PUBLISHED)),
    PUBLISH_SIZE(
            1,
            SNS,
            "PublishSize",
            new Source.Sizes(
                    TopicCount.PUBLISHED,
                    TopicCount.PUBLISHED_BYTES,
                    TopicCount.SMALLEST_BYTES,
                    TopicCount.LARGEST_BYTES)),
    DELIVERED(2, SNS, "NumberOfNotificationsDelivered", events(TopicCount.DELIVERED)),
    FAILED(3, SNS, "NumberOfNotificationsFailed", new Source.Failures(TopicCount.FAILED, TopicCount.DELIVERED)),
    DEAD_LETTERED(4, SNS, "NumberOfNotificationsRedrivenToDlq", events(TopicCount.DEAD_LETTERED)),
    DEAD_LETTER_FAILED(5, SNS, "NumberOfNotificationsFailedToRedriveToDlq", events(TopicCount.DEAD_LETTER_FAILED)),
    FILTERED(
            6,
            SNS,
            "NumberOfNotificationsFilteredOut",
            events(
                    TopicCount.FILTERED_BY_ATTRIBUTES,
                    TopicCount.FILTERED_BY_BODY,
                    TopicCount.FILTERED_NO_ATTRIBUTES,
                    TopicCount.FILTERED_INVALID_ATTRIBUTES,
                    TopicCount.FILTERED_INVALID_BODY)),
    FILTERED_BY_ATTRIBUTES(
            7, SNS, "NumberOfNotificationsFilteredOut-MessageAttributes", events(TopicCount.FILTERED_BY_ATTRIBUTES)),
    FILTERED_BY_BODY(8, SNS, "NumberOfNotificationsFilteredOut-MessageBody", events(TopicCount.FILTERED_BY_BODY)),
    FILTERED_NO_ATTRIBUTES(
            9, SNS, "NumberOfNotificationsFilteredOut-NoMessageAttributes", events(TopicCount.FILTERED_NO_ATTRIBUTES)),
    FILTERED_INVALID_ATTRIBUTES(
            10,
            SNS,
            "NumberOfNotificationsFilteredOut-InvalidAttributes",
            events(TopicCount.FILTERED_INVALID_ATTRIBUTES)),
    FILTERED_INVALID_BODY(
            11, SNS, "NumberOfNotificationsFilteredOut-InvalidMessageBody", events(TopicCount.FILTERED_INVALID_BODY)),
    REPLAY_DELIVERED(12, SNS, "NumberOfReplayedNotificationsDelivered", events(TopicCount.REPLAY_DELIVERED)),
    REPLAY_FAILED(13, SNS, "NumberOfReplayedNotificationsFailed", events(TopicCount.REPLAY_FAILED)),
    SENT(14, SQS, "NumberOfMessagesSent", events(QueueCount.SENT)),
    SENT_SIZE(
            15,
            SQS,
            "SentMessageSize",
            new Source.Sizes(
                    QueueCount.SENT, QueueCount.SENT_BYTES, QueueCount.SMALLEST_BYTES, QueueCount.LARGEST_BYTES)),
    RECEIVED(16, SQS, "NumberOfMessagesReceived", events(QueueCount.RECEIVED)),
    EMPTY_RECEIVES(17, SQS, "NumberOfEmptyReceives", events(QueueCount.EMPTY_RECEIVES)),
    DELETED(18, SQS, "NumberOfMessagesDeleted", events(QueueCount.DELETED)),
    DEDUPLICATED(19, SQS, "NumberOfDeduplicatedSentMessages", events(QueueCount.DEDUPLICATED)),
    VISIBLE(20, SQS, "ApproximateNumberOfMessagesVisible", new Source.Level(QueueCount.VISIBLE)),
    IN_FLIGHT(21, SQS, "ApproximateNumberOfMessagesNotVisible", new Source.Level(QueueCount.IN_FLIGHT)),
    DELAYED(22, SQS, "ApproximateNumberOfMessagesDelayed", new Source.Level(QueueCount.DELAYED)),
    OLDEST_AGE(23, SQS, "ApproximateAgeOfOldestMessage", new Source.Age(QueueCount.OLDEST_SINCE_MILLIS)),
    GROUPS_IN_FLIGHT(
            24, SQS, "ApproximateNumberOfGroupsWithInflightMessages", new Source.Level(QueueCount.GROUPS_IN_FLIGHT));

    static final List<Metric> ALL = List.of(values());
    private static final Set<Metric> FIFO_ONLY =
            EnumSet.of(REPLAY_DELIVERED, REPLAY_FAILED, DEDUPLICATED, GROUPS_IN_FLIGHT);

    private final int code;
    private final Namespace namespace;
    private final String awsName;
    private final Source source;

    Metric(int code, Namespace namespace, String awsName, Source source) {
        this.code = code;
        this.namespace = namespace;
        this.awsName = awsName;
        this.source = source;
    }

    @Override
    public int code() {
        return code;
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

    /** Whether a later value replaces an earlier one. The values of other metrics add up. */
    boolean isGauge() {
        return source instanceof Source.Level || source instanceof Source.Age;
    }

    /**
     * Whether an active resource reports zero when it has no samples. Size metrics do not, as there is no message to
     * measure.
     */
    boolean hasZero() {
        return !(source instanceof Source.Sizes);
    }

    private static Source events(Enum<?>... counts) {
        return new Source.Events(List.of(counts));
    }
}
