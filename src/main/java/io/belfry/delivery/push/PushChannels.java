package io.belfry.delivery.push;

import io.belfry.broker.mobile.ApplicationArn;
import io.belfry.broker.mobile.Platform;
import io.belfry.broker.mobile.PlatformCredentials;
import io.belfry.config.PushConfig;
import io.belfry.delivery.provider.Reasons;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The channels of the applications that have sent lately. Used on one event loop. */
final class PushChannels {
    private static final int MAX_OPEN = 256;

    private final PushConfig setup;
    private final Vertx vertx;
    private final Duration timeout;

    /** The least recently used comes first. */
    private final Map<ApplicationArn, Open> open = new LinkedHashMap<>(16, 0.75f, true);

    private record Open(PlatformCredentials credentials, PushChannel channel) {}

    PushChannels(PushConfig setup, Vertx vertx, Duration timeout) {
        this.setup = setup;
        this.vertx = vertx;
        this.timeout = timeout;
    }

    /** Null if its platform has no provider. */
    @Nullable
    PushChannel of(ApplicationArn application, PlatformCredentials credentials) {
        Open known = open.get(application);
        if (known != null && known.credentials.equals(credentials)) {
            return known.channel;
        }
        PushChannel channel = create(application.platform(), credentials);
        if (channel != null) {
            Open replaced = open.put(application, new Open(credentials, channel));
            if (open.size() > MAX_OPEN) {
                replaced = open.remove(open.keySet().iterator().next());
            }
            if (replaced != null) {
                replaced.channel.close();
            }
        }
        return channel;
    }

    static String whyNone(Platform platform) {
        if (platform.isApple()) {
            return Reasons.noProvider("APNs", "push.apns");
        }
        return platform == Platform.GCM
                ? Reasons.noProvider("FCM", "push.fcm")
                : "Belfry has no sender for the platform " + platform;
    }

    private @Nullable PushChannel create(Platform platform, PlatformCredentials credentials) {
        if (platform.isApple() && setup.apns() != null) {
            return new ApnsChannel(setup.apns(), platform, credentials, vertx, timeout);
        }
        return platform == Platform.GCM && setup.fcm() != null
                ? new FcmChannel(setup.fcm(), credentials, vertx, timeout)
                : null;
    }
}
