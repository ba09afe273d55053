package io.belfry.policy.retry;

import java.util.Locale;
import java.util.Set;

/** Which values a request policy may give the Content-Type header. */
enum ContentTypes {
    TOPIC("Content-Type set at the Topic DeliveryPolicy level can only be application/json or text/plain."),
    ENVELOPE("If RawMessageDelivery is disabled the Content-Type can only be set to application/json or text/plain."),
    RAW("The Content-Type is not one of those supported with RawMessageDelivery.");

    private static final Set<String> ANYWHERE = Set.of("application/json", "text/plain");
    private static final Set<String> ONLY_RAW = Set.of(
            "text/css",
            "text/csv",
            "text/html",
            "text/xml",
            "application/atom+xml",
            "application/octet-stream",
            "application/soap+xml",
            "application/x-www-form-urlencoded",
            "application/xhtml+xml",
            "application/xml");

    private final String refusal;

    ContentTypes(String refusal) {
        this.refusal = refusal;
    }

    void check(PolicyObject block, String contentType) {
        // It is sent verbatim, so a line break would start a header of the user's choosing.
        if (!contentType.chars().allMatch(c -> c >= ' ' && c <= '~')) {
            throw block.invalid("The Content-Type can only contain printable ASCII characters.");
        }
        String mediaType = contentType.split(";", 2)[0].strip().toLowerCase(Locale.ROOT);
        if (!ANYWHERE.contains(mediaType) && !(this == RAW && ONLY_RAW.contains(mediaType))) {
            throw block.invalid(refusal);
        }
    }
}
