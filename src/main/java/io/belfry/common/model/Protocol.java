package io.belfry.common.model;

import org.jspecify.annotations.Nullable;

/** How a subscription is delivered to. The order is stored: add new ones at the end. */
public enum Protocol {
    SQS("sqs"),
    HTTP("http"),
    HTTPS("https"),
    LAMBDA("lambda"),
    FIREHOSE("firehose"),
    EMAIL("email"),
    EMAIL_JSON("email-json"),
    SMS("sms"),
    APPLICATION("application");

    private final String awsName;

    Protocol(String awsName) {
        this.awsName = awsName;
    }

    public static @Nullable Protocol named(String name) {
        for (Protocol protocol : values()) {
            if (protocol.awsName.equalsIgnoreCase(name)) {
                return protocol;
            }
        }
        return null;
    }

    public String awsName() {
        return awsName;
    }

    public boolean isHttp() {
        return this == HTTP || this == HTTPS;
    }

    public boolean isEmail() {
        return this == EMAIL || this == EMAIL_JSON;
    }

    public boolean allowsRawDelivery() {
        return this == SQS || this == FIREHOSE || isHttp();
    }

    /** Whether a topic that allows messages above 256 KiB may have such subscribers. */
    public boolean carriesLargeMessages() {
        return this == SQS || this == LAMBDA || this == FIREHOSE;
    }
}
