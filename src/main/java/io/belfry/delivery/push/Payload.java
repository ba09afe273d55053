package io.belfry.delivery.push;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.broker.mobile.Platform;
import io.belfry.model.Content;
import io.belfry.model.Protocol;

/** A message in its platform's form, checked as far as it can be without the platform. */
public sealed interface Payload permits ApnsPayload, FcmPayload, Payload.Other {
    Lifetime lifetime();

    /** The document that the platform would be sent now. */
    String render(String token, long nowMillis);

    /** For a platform that Belfry cannot send to. */
    record Other(String text, Lifetime lifetime) implements Payload {
        @Override
        public String render(String token, long nowMillis) {
            return text;
        }
    }

    /** @throws InvalidDocumentException if the platform would refuse it */
    static Payload of(Content message, Platform platform) {
        byte[] own = message.requirePublication().alternatives().get(platform.name());
        String text = new String(
                own == null ? message.forProtocol(Protocol.APPLICATION).text() : own, UTF_8);
        if (platform.isApple()) {
            return ApnsPayload.of(message, platform, text, own != null);
        }
        return platform == Platform.GCM
                ? FcmPayload.of(message, text, own != null)
                : new Other(text, Lifetime.of(message, null, platform.name()));
    }
}
