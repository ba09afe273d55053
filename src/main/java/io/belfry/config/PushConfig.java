package io.belfry.config;

import io.belfry.common.net.TrustedCertificates;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/** The push services that the config file turns on. The credentials are each application's own. */
public record PushConfig(@Nullable Apns apns, @Nullable Fcm fcm) {
    public record Apns(URI endpoint, URI sandboxEndpoint, TrustedCertificates trust) {}

    public record Fcm(URI endpoint, URI tokenEndpoint, TrustedCertificates trust) {}
}
