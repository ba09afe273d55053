package io.belfry.delivery.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.belfry.common.net.UrlCredentials;
import io.belfry.model.Digests;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A server's demand for Digest authentication (RFC 7616). Without a qop it is the older form of RFC 2069. */
record DigestChallenge(String realm, String nonce, @Nullable String opaque, String algorithm, boolean hasQop) {
    /** A scheme's name, or a parameter with its quoted or bare value. */
    private static final Pattern ELEMENT =
            Pattern.compile("([^\\s,=\"]++)(?:\\s*+=\\s*+(?:\"((?:[^\"\\\\]|\\\\.)*+)\"|([^\\s,]*+)))?");

    private static final Pattern ESCAPE = Pattern.compile("\\\\(.)");
    private static final Pattern ALGORITHM = Pattern.compile("(?i)(MD5|SHA-256)(-sess)?");
    private static final Pattern OFFERS_AUTH = Pattern.compile("(?i)(^|[,\\s])auth($|[,\\s])");
    private static final String FIRST_USE = "00000001";

    /** The first challenge that can be answered: servers list them in order of preference. */
    static @Nullable DigestChallenge find(List<String> wwwAuthenticate) {
        for (Map<String, String> parameters : digestParameters(String.join(",", wwwAuthenticate))) {
            String realm = parameters.get("realm");
            String nonce = parameters.get("nonce");
            String qop = parameters.get("qop");
            String algorithm = parameters.getOrDefault("algorithm", "MD5");
            if (realm != null
                    && nonce != null
                    && ALGORITHM.matcher(algorithm).matches()
                    && (qop == null || OFFERS_AUTH.matcher(qop).find())) {
                return new DigestChallenge(realm, nonce, parameters.get("opaque"), algorithm, qop != null);
            }
        }
        return null;
    }

    String authorization(UrlCredentials credentials, String method, String uri, String clientNonce) {
        String secret = hash(credentials.user(), realm, credentials.password());
        if (algorithm.toLowerCase(Locale.ROOT).endsWith("-sess")) {
            secret = hash(secret, nonce, clientNonce);
        }
        String response = hasQop
                ? hash(secret, nonce, FIRST_USE, clientNonce, "auth", hash(method, uri))
                : hash(secret, nonce, hash(method, uri));
        return "Digest username=" + quote(credentials.user()) + ", realm=" + quote(realm) + ", nonce=" + quote(nonce)
                + ", uri=" + quote(uri) + ", algorithm=" + algorithm + ", response=" + quote(response)
                + (hasQop ? ", qop=auth, nc=" + FIRST_USE + ", cnonce=" + quote(clientNonce) : "")
                + (opaque == null ? "" : ", opaque=" + quote(opaque));
    }

    private static List<Map<String, String>> digestParameters(String header) {
        List<Map<String, String>> challenges = new ArrayList<>();
        Map<String, String> parameters = new HashMap<>();
        Matcher element = ELEMENT.matcher(header);
        while (element.find()) {
            String name = element.group(1).toLowerCase(Locale.ROOT);
            if (element.group(2) != null) {
                parameters.put(name, ESCAPE.matcher(element.group(2)).replaceAll("$1"));
            } else if (element.group(3) != null) {
                parameters.put(name, element.group(3));
            } else {
                parameters = new HashMap<>();
                if (name.equals("digest")) {
                    challenges.add(parameters);
                }
            }
        }
        return challenges;
    }

    private String hash(String... parts) {
        byte[] bytes = String.join(":", parts).getBytes(ISO_8859_1);
        return algorithm.toLowerCase(Locale.ROOT).startsWith("md5") ? Digests.md5Hex(bytes) : Digests.sha256Hex(bytes);
    }

    private static String quote(String value) {
        return '"' + value.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }
}
