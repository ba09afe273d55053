package io.belfry.broker.topic;

import static io.belfry.broker.topic.AttributeValues.optional;
import static io.belfry.model.AttributeChanges.show;

import io.belfry.model.AttributeChanges;
import io.belfry.model.Protocol;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A topic's delivery status settings, by the prefix of their attribute names. */
public record Feedback(Map<String, Channel> channels) {
    static final Feedback NONE = new Feedback(Map.of());

    private static final List<String> PREFIXES = List.of("HTTP", "SQS", "Lambda", "Firehose", "Application");
    private static final Channel UNSET = new Channel(null, null, null);
    private static final String SUCCESS_ROLE = "SuccessFeedbackRoleArn";
    private static final String FAILURE_ROLE = "FailureFeedbackRoleArn";
    private static final String SAMPLE_RATE = "SuccessFeedbackSampleRate";

    public record Channel(
            @Nullable String successRole,
            @Nullable String failureRole,
            @Nullable Integer sampleRate) {}

    /** The attributes with which a direct topic holds the settings of its application, or of its account's SMS. */
    public static Map<String, String> attributesForDevices(Channel channel) {
        Map<String, String> listing = new TreeMap<>();
        new Feedback(Map.of("Application", channel)).showIn(listing);
        return listing;
    }

    /** Email has no such attributes. For SMS, only those of the account's direct topic count. */
    public Channel channelOf(Protocol protocol) {
        return switch (protocol) {
            case HTTP, HTTPS -> channels.getOrDefault("HTTP", UNSET);
            case SQS -> channels.getOrDefault("SQS", UNSET);
            case LAMBDA -> channels.getOrDefault("Lambda", UNSET);
            case FIREHOSE -> channels.getOrDefault("Firehose", UNSET);
            case APPLICATION, SMS -> channels.getOrDefault("Application", UNSET);
            case EMAIL, EMAIL_JSON -> UNSET;
        };
    }

    Feedback with(AttributeChanges changes) {
        Map<String, Channel> changed = new TreeMap<>();
        for (String prefix : PREFIXES) {
            Channel old = channels.getOrDefault(prefix, UNSET);
            Channel channel = new Channel(
                    optional(changes, prefix + SUCCESS_ROLE, old.successRole, text -> text),
                    optional(changes, prefix + FAILURE_ROLE, old.failureRole, text -> text),
                    optional(
                            changes,
                            prefix + SAMPLE_RATE,
                            old.sampleRate,
                            text -> AttributeValues.number(text, 0, 100, "percent")));
            if (!channel.equals(UNSET)) {
                changed.put(prefix, channel);
            }
        }
        return changed.isEmpty() ? NONE : new Feedback(changed);
    }

    void showIn(Map<String, String> listing) {
        channels.forEach((prefix, channel) -> {
            show(listing, prefix + SUCCESS_ROLE, channel.successRole, text -> text);
            show(listing, prefix + FAILURE_ROLE, channel.failureRole, text -> text);
            show(listing, prefix + SAMPLE_RATE, channel.sampleRate, String::valueOf);
        });
    }
}
