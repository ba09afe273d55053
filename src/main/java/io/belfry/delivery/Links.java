package io.belfry.delivery;

import io.belfry.config.Signing;
import io.belfry.model.Arn;
import io.belfry.model.Protocol;
import java.util.Objects;
import java.util.UUID;

/**
 * Builds the URLs that Belfry sends to subscribers. They start with the configured or the bound address, never with one
 * from a request. No base has a trailing slash.
 *
 * @param envelopeBase replaces {@code base} in the links that a program reads
 */
public record Links(String base, String certificateBase, String envelopeBase) {
    public static final String CONFIRM_QUERY = "Action=ConfirmSubscription&";
    public static final String UNSUBSCRIBE_QUERY = "Action=Unsubscribe&";
    public static final String CONFIRMATION_PAGE = "/confirmation.html";
    public static final String UNSUBSCRIBE_PAGE = "/unsubscribe.html";

    /** The parameter that follows the ARN in an unsubscribe link. */
    public static final String SECRET = "Secret";

    /** @param base where the server is reached */
    public static Links of(Signing signing, String base) {
        return new Links(
                base,
                Objects.toString(signing.certificateBaseUrl(), base),
                Objects.toString(signing.linkBaseUrl(), base));
    }

    /** The links for a protocol. A person reads a mail, so its links always lead to this server. */
    Links in(Protocol protocol) {
        return protocol.isEmail() || envelopeBase.equals(base)
                ? this
                : new Links(envelopeBase, certificateBase, envelopeBase);
    }

    public String confirm(Arn topic, String token) {
        return base + "/?" + CONFIRM_QUERY + "TopicArn=" + topic + "&Token=" + token;
    }

    /** For a person: unlike the API's link, it does nothing until its button is pressed. So does {@link #unsubscribePage}. */
    public String confirmationPage(Arn topic, String token) {
        return base + CONFIRMATION_PAGE + "?TopicArn=" + topic + "&Token=" + token;
    }

    public String unsubscribePage(Arn subscription, String secret) {
        return base + UNSUBSCRIBE_PAGE + "?SubscriptionArn=" + subscription + '&' + SECRET + '=' + secret;
    }

    public String unsubscribe(Arn topic, UUID subscriptionId, String secret) {
        return base + "/?" + UNSUBSCRIBE_QUERY + "SubscriptionArn=" + topic + ':' + subscriptionId + '&' + SECRET + '='
                + secret;
    }

    public String certificate(String fileName) {
        return certificateBase + '/' + fileName;
    }
}
