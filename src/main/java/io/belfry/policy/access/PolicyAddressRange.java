package io.belfry.policy.access;

import io.belfry.common.model.InvalidDocumentException;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.UnknownHostException;
import org.jspecify.annotations.Nullable;

/** An IPv4 or IPv6 range in CIDR notation, or a single address. */
final class PolicyAddressRange implements ValueTest {
    private final int addressLength;
    private final int hostBits;
    private final BigInteger network;

    PolicyAddressRange(String text) {
        int slash = text.indexOf('/');
        byte[] address = bytesOf(slash < 0 ? text : text.substring(0, slash));
        if (address == null) {
            throw invalid(text);
        }
        addressLength = address.length;
        int bits = addressLength * Byte.SIZE;
        hostBits = slash < 0 ? 0 : bits - prefixLength(text, slash);
        if (hostBits < 0 || hostBits > bits) {
            throw invalid(text);
        }
        network = networkOf(address);
    }

    @Override
    public boolean matches(String actual, AccessRequest request) {
        int zone = actual.indexOf('%');
        byte[] address = bytesOf(zone < 0 ? actual : actual.substring(0, zone));
        return address != null
                && address.length == addressLength
                && networkOf(address).equals(network);
    }

    private BigInteger networkOf(byte[] address) {
        return new BigInteger(1, address).shiftRight(hostBits);
    }

    private static int prefixLength(String text, int slash) {
        try {
            return Integer.parseInt(text.substring(slash + 1));
        } catch (NumberFormatException e) {
            throw invalid(text);
        }
    }

    private static byte @Nullable [] bytesOf(String address) {
        if (!address.contains(":") && !address.contains(".")) {
            return null;
        }
        // In brackets the JDK takes only a literal and never asks DNS. A mapped address comes back as IPv4.
        String literal = address.contains(":") ? "[" + address + "]" : "[::ffff:" + address + "]";
        try {
            return InetAddress.getAllByName(literal)[0].getAddress();
        } catch (UnknownHostException e) {
            return null;
        }
    }

    private static InvalidDocumentException invalid(String text) {
        return new InvalidDocumentException("Not an IP address or range: " + text);
    }
}
