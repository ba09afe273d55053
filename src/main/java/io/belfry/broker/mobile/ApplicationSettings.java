package io.belfry.broker.mobile;

import static io.belfry.model.AttributeChanges.show;

import io.belfry.broker.topic.Feedback;
import io.belfry.broker.topic.TopicSettings;
import io.belfry.model.Arn;
import io.belfry.model.AttributeChanges;
import io.belfry.model.Ids;
import io.belfry.storage.AddedAttributes;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A platform application's attributes. */
record ApplicationSettings(
        boolean enabled,
        PlatformCredentials credentials,
        Map<Report, Arn> reports,
        @Nullable Integer successSampleRate) {
    static final ApplicationSettings DEFAULTS = new ApplicationSettings(true, PlatformCredentials.NONE, Map.of(), null);

    private static final String SAMPLE_RATE = "SuccessFeedbackSampleRate";

    /**
     * The events and delivery logs that an application can turn on, each with the service whose ARN its attribute
     * takes.
     */
    enum Report {
        CREATED("EventEndpointCreated", "sns"),
        DELETED("EventEndpointDeleted", "sns"),
        UPDATED("EventEndpointUpdated", "sns"),
        FAILED("EventDeliveryFailure", "sns"),

        SUCCESS_LOG("SuccessFeedbackRoleArn", "iam"),
        FAILURE_LOG("FailureFeedbackRoleArn", "iam");

        final String attribute;
        final String service;

        Report(String attribute, String service) {
            this.attribute = attribute;
            this.service = service;
        }
    }

    static ApplicationSettings decode(RecordReader in) {
        return DEFAULTS.with(in.textMap());
    }

    ApplicationSettings with(Map<String, String> attributes) {
        AttributeChanges changes = AddedAttributes.parse(AddedAttributes.Resource.PLATFORM_APPLICATION, attributes);
        Map<Report, Arn> changedReports = new EnumMap<>(Report.class);
        for (Report report : Report.values()) {
            Arn target = PushAttributes.arn(changes, report.attribute, reports.get(report), report.service);
            if (target != null) {
                changedReports.put(report, target);
            }
        }
        ApplicationSettings changed = new ApplicationSettings(
                PushAttributes.enabled(changes, enabled),
                credentials.with(changes),
                changedReports,
                changes.takeOptional(SAMPLE_RATE, successSampleRate, ApplicationSettings::parseRate));
        PushAttributes.refuseUnknown(changes);
        return changed;
    }

    Map<String, String> attributes(Platform platform) {
        Map<String, String> listing = withoutCredentials();
        credentials.describe(listing, platform);
        return listing;
    }

    Feedback.Channel feedback() {
        return new Feedback.Channel(
                Objects.toString(reports.get(Report.SUCCESS_LOG), null),
                Objects.toString(reports.get(Report.FAILURE_LOG), null),
                successSampleRate);
    }

    /** Events are published without a policy check, so their topics must be in the application's account and region. */
    void requireEventTopicsBeside(Arn application) {
        reports.forEach((report, target) -> {
            if (report.service.equals("sns")
                    && (!target.sharesAccountAndRegionWith(application)
                            || !Ids.isName(target.resource(), TopicSettings.MAX_NAME_LENGTH))) {
                throw PushAttributes.badValue(
                        report.attribute, "must be a standard topic in the application's account and region");
            }
        });
    }

    RecordWriter encodeTo(RecordWriter out) {
        Map<String, String> listing = withoutCredentials();
        credentials.reveal(listing);
        return out.textMap(listing);
    }

    private Map<String, String> withoutCredentials() {
        Map<String, String> listing = new LinkedHashMap<>();
        listing.put("Enabled", Boolean.toString(enabled));
        reports.forEach((report, target) -> listing.put(report.attribute, target.toString()));
        show(listing, SAMPLE_RATE, successSampleRate, String::valueOf);
        return listing;
    }

    private static Integer parseRate(String text) {
        Integer rate = AttributeChanges.parseNumber(text, 0, 100);
        if (rate == null) {
            throw PushAttributes.badValue(SAMPLE_RATE, "must be an integer between 0 and 100");
        }
        return rate;
    }
}
