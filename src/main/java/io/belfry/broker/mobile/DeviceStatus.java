package io.belfry.broker.mobile;

import io.belfry.model.ErrorCode;

/** Whether a device can be sent to now. */
public sealed interface DeviceStatus {
    record Open(String token, PlatformCredentials credentials) implements DeviceStatus {}

    /** The device cannot be sent to, and a direct publish gets this error. */
    record Closed(ErrorCode code, String reason) implements DeviceStatus {}
}
