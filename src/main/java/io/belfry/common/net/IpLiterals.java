package io.belfry.common.net;

import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The one parser of IP addresses. It never asks DNS. */
public final class IpLiterals {
    private static final Pattern CHARACTERS = Pattern.compile("\\p{XDigit}{0,44}+[.:][\\p{XDigit}.:]{1,44}+");

    private IpLiterals() {}

    /**
     * Reads an address as URLs and sockets write it, perhaps in brackets or with a zone. An IPv4-mapped IPv6 address
     * comes out as the IPv4 address that it stands for.
     */
    public static @Nullable InetAddress parse(String text) {
        if (!text.contains(":")) {
            return parseBare(text);
        }
        String address = text.startsWith("[") && text.endsWith("]") ? text.substring(1, text.length() - 1) : text;
        return parseBare(address.split("%", 2)[0]);
    }

    /** Reads a bare address, and keeps the version that it was written in: 4 bytes for IPv4, and 16 for IPv6. */
    public static byte @Nullable [] bytesAsWritten(String text) {
        InetAddress address = parseBare(text);
        if (address instanceof Inet4Address && text.contains(":")) {
            return ByteBuffer.allocate(16)
                    .putLong(0)
                    .putInt(0xffff)
                    .put(address.getAddress())
                    .array();
        }
        return address == null ? null : address.getAddress();
    }

    /** Decides from the text alone, without resolving the name. */
    public static boolean isLoopback(String host) {
        InetAddress literal = parse(host);
        return literal == null ? host.equalsIgnoreCase("localhost") : literal.isLoopbackAddress();
    }

    public static InetAddress of(byte[] bytes) {
        try {
            return InetAddress.getByAddress(bytes);
        } catch (UnknownHostException e) {
            throw new IllegalArgumentException("an address has 4 or 16 bytes", e);
        }
    }

    private static @Nullable InetAddress parseBare(String text) {
        if (!CHARACTERS.matcher(text).matches()) {
            return null;
        }
        try {
            // In brackets the JDK takes only an IPv6 literal, so an IPv4 address is given to it as a mapped one.
            return InetAddress.getAllByName((text.contains(":") ? "[" : "[::ffff:") + text + "]")[0];
        } catch (UnknownHostException notAnAddress) {
            return null;
        }
    }
}
