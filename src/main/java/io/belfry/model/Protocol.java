package io.belfry.model;

import org.jspecify.annotations.Nullable;

/** How a subscription is delivered to. */
public enum Protocol implements StoredEnum {
    SQS(0, "sqs"),
    HTTP(1, "http"),
    HTTPS(2, "https"),
    LAMBDA(3, "lambda"),
    FIREHOSE(4, "firehose"),
    EMAIL(5, "email"),
    EMAIL_JSON(6, "email-json"),
    SMS(7, "sms"),
    APPLICATION(8, "application");

    private final int code;
    private final String awsName;

    Protocol(int code, String awsName) {
        this.code = code;
        this.awsName = awsName;
    }

    @Override
    public int code() {
        return code;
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
