package io.belfry.config;

import static java.util.Objects.requireNonNullElse;

import io.belfry.common.net.HttpTarget;
import io.belfry.common.net.IpLiterals;
import io.belfry.model.InvalidDocumentException;
import io.netty.util.NetUtil;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A mail relay or an SMS centre.
 *
 * @param tls whether the connection starts with a TLS handshake
 */
public record ProviderServer(String host, int port, boolean tls) {
    /** Parses {@code scheme://host:port}; an s after the scheme means TLS. Errors never quote the URL. */
    public static ProviderServer parse(String url, String scheme, int plainPort, int tlsPort) {
        Matcher parts = Pattern.compile("(?i)" + scheme + "(s?)://([^/?#]*?)(:[0-9]+)?/?")
                .matcher(url.strip());
        if (url.contains("@")) {
            throw new InvalidDocumentException(
                    "the user name and the password have keys of their own, and do not go in the URL");
        }
        if (!parts.matches()) {
            throw new InvalidDocumentException(
                    "expected " + scheme + "://HOST:PORT, or " + scheme + "s://HOST:PORT for TLS");
        }
        boolean tls = !parts.group(1).isEmpty();
        HttpTarget server = HttpTarget.parse(
                "http://" + parts.group(2) + requireNonNullElse(parts.group(3), ":" + (tls ? tlsPort : plainPort)));
        return new ProviderServer(server.host(), server.port(), tls);
    }

    public boolean isOnLoopback() {
        return IpLiterals.isLoopback(host);
    }

    @Override
    public String toString() {
        return NetUtil.toSocketAddressString(host, port);
    }
}
