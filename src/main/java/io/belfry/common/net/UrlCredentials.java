package io.belfry.common.net;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.model.InvalidDocumentException;
import java.net.URLDecoder;
import java.util.Base64;

/** The user and password of a URL. Each char stands for one byte, as in HTTP headers. */
public record UrlCredentials(String user, String password) {
    static UrlCredentials parse(String userInfo) {
        String[] parts = userInfo.split(":", 2);
        UrlCredentials credentials = new UrlCredentials(decode(parts[0]), parts.length == 2 ? decode(parts[1]) : "");
        if (credentials.user.chars().anyMatch(c -> c < ' ' || c == 0x7f)) {
            throw new InvalidDocumentException("the URL's user name must not contain control characters");
        }
        return credentials;
    }

    public String basicAuthorization() {
        return "Basic " + Base64.getEncoder().encodeToString((user + ':' + password).getBytes(ISO_8859_1));
    }

    @Override
    public String toString() {
        return password.isEmpty() ? "****" : user + ":****";
    }

    private static String decode(String text) {
        String bytes = new String(text.getBytes(UTF_8), ISO_8859_1);
        try {
            // Only in a form does a plus stand for a space.
            return URLDecoder.decode(bytes.replace("+", "%2B"), ISO_8859_1);
        } catch (IllegalArgumentException quotesThePassword) {
            throw new InvalidDocumentException("in the URL's user name or password, write a percent sign as %25");
        }
    }
}
