package io.belfry.broker.mobile;

import io.belfry.broker.topic.Feedback;
import io.belfry.model.AttributeChanges;
import io.belfry.model.ErrorCode;
import io.belfry.storage.AddedAttributes;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** An account's SMS attributes. Each reads back exactly as it was given. */
public record SmsSettings(Map<Setting, String> values) {
    public static final String SPEND_LIMIT = "MonthlySpendLimit";
    public static final Pattern SENDER_ID = Pattern.compile("(?=.*[A-Za-z])[A-Za-z0-9-]{1,11}");

    static final SmsSettings DEFAULTS = new SmsSettings(Map.of());

    private static final String USUAL_SPEND_LIMIT = "1";

    enum Setting {
        SPEND_LIMIT(SmsSettings.SPEND_LIMIT, Spending.DOLLARS),
        LOG_ROLE("DeliveryStatusIAMRole", "arn:[a-z-]{1,20}:iam::[0-9]{12}:role/\\p{Graph}{1,600}"),
        SAMPLING_RATE("DeliveryStatusSuccessSamplingRate", "100|[0-9]{1,2}"),
        SENDER_ID("DefaultSenderID", SmsSettings.SENDER_ID.pattern()),
        TYPE("DefaultSMSType", "Promotional|Transactional");

        private final String attribute;
        private final Pattern syntax;

        Setting(String attribute, String syntax) {
            this.attribute = attribute;
            this.syntax = Pattern.compile(syntax);
        }

        private String check(String text) {
            if (!syntax.matcher(text).matches()) {
                throw ErrorCode.INVALID_PARAMETER.with(attribute + " is invalid");
            }
            return text;
        }
    }

    SmsSettings with(Map<String, String> attributes) {
        AttributeChanges changes = AddedAttributes.parse(AddedAttributes.Resource.SMS_ACCOUNT, attributes);
        Map<Setting, String> changed = new EnumMap<>(Setting.class);
        for (Setting setting : Setting.values()) {
            String value = changes.takeOptional(setting.attribute, values.get(setting), setting::check);
            if (value != null) {
                changed.put(setting, value);
            }
        }
        if (!changes.take("UsageReportS3Bucket", true, String::isEmpty)) {
            throw ErrorCode.INVALID_PARAMETER.with(
                    "UsageReportS3Bucket is not supported: Belfry writes no usage reports. Set DeliveryStatusIAMRole for a log of every text");
        }
        String unknown = changes.unknownName();
        if (unknown != null) {
            throw ErrorCode.INVALID_PARAMETER.with(unknown + " is not a valid attribute");
        }
        return new SmsSettings(changed);
    }

    public Map<String, String> attributes() {
        Map<String, String> listing = new LinkedHashMap<>();
        listing.put(Setting.SPEND_LIMIT.attribute, USUAL_SPEND_LIMIT);
        values.forEach((setting, value) -> listing.put(setting.attribute, value));
        return listing;
    }

    long limitMicros() {
        return Spending.microsOf(values.getOrDefault(Setting.SPEND_LIMIT, USUAL_SPEND_LIMIT));
    }

    SmsApproval.Given defaults() {
        return new SmsApproval.Given(values.get(Setting.SENDER_ID), "Transactional".equals(values.get(Setting.TYPE)));
    }

    Feedback.Channel feedback() {
        String rate = values.get(Setting.SAMPLING_RATE);
        return new Feedback.Channel(
                values.get(Setting.LOG_ROLE),
                values.get(Setting.LOG_ROLE),
                rate == null ? null : Integer.valueOf(rate));
    }
}
