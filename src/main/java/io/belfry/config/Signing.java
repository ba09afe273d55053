package io.belfry.config;

import static java.util.Objects.requireNonNullElse;

import io.belfry.model.InvalidDocumentException;
import java.net.URI;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The URLs and the certificate name by which envelopes identify their sender. Receivers' verifiers check all three.
 *
 * @param linkBaseUrl for SubscribeURL and UnsubscribeURL
 */
public record Signing(
        @Nullable URI certificateBaseUrl,
        String certificateName,
        @Nullable URI linkBaseUrl) {
    /** What AWS's Java verifiers expect in most regions. They check the certificate's name, but not its issuer. */
    public static final String USUAL_CERTIFICATE_NAME = "sns.amazonaws.com";

    /** X.509's limit for a common name is 64 characters. */
    private static final Pattern DNS_NAME = Pattern.compile("(?=.{1,64}$)[a-z0-9-]+(\\.[a-z0-9-]+)*");

    static Signing read(Section keys) {
        return new Signing(
                keys.get("certificate-base-url").optional(Formats::baseUrl),
                requireNonNullElse(keys.get("certificate-name").optional(Signing::name), USUAL_CERTIFICATE_NAME),
                keys.get("link-base-url").optional(Formats::baseUrl));
    }

    private static String name(String text) {
        String name = text.toLowerCase(Locale.ROOT);
        if (!DNS_NAME.matcher(name).matches()) {
            throw new InvalidDocumentException(
                    "expected a DNS name of at most 64 characters, such as " + USUAL_CERTIFICATE_NAME);
        }
        return name;
    }
}
