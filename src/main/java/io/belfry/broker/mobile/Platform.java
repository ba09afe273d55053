package io.belfry.broker.mobile;

import io.belfry.model.InvalidDocumentException;

/** A push notification service, by the name that SNS gives it. */
public enum Platform {
    ADM,
    APNS,
    APNS_SANDBOX,
    APNS_VOIP,
    APNS_VOIP_SANDBOX,
    BAIDU,
    GCM,
    MACOS,
    MACOS_SANDBOX,
    MPNS,
    WNS;

    static Platform named(String name) {
        for (Platform platform : values()) {
            if (platform.name().equals(name)) {
                return platform;
            }
        }
        throw new InvalidDocumentException(name + " is not supported");
    }

    public boolean isApple() {
        return name().startsWith("APNS") || name().startsWith("MACOS");
    }
}
