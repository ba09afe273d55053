package io.belfry.common.net;

import io.belfry.common.model.InvalidDocumentException;
import io.netty.util.NetUtil;
import java.math.BigInteger;
import java.net.InetAddress;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A CIDR block. An IPv4-mapped IPv6 address counts as the IPv4 address that it stands for. */
public record AddressRange(InetAddress network, int prefixLength) {
    private static final Pattern CIDR = Pattern.compile("([^/]+)(?:/([0-9]{1,3}))?");

    /** Takes literals only, and never asks DNS. */
    public static AddressRange parse(String cidrOrAddress) {
        Matcher parts = CIDR.matcher(cidrOrAddress);
        InetAddress network = parts.matches() ? IpLiterals.parse(parts.group(1)) : null;
        if (network == null) {
            throw new InvalidDocumentException("expected an IP address or a range such as 10.0.0.0/8 or fd00::/8");
        }
        int bits = network.getAddress().length * Byte.SIZE;
        if (parts.group(2) == null) {
            return new AddressRange(network, bits);
        }
        int writtenBits = NetUtil.isValidIpV6Address(parts.group(1)) ? 128 : 32;
        int hostBits = writtenBits - Integer.parseInt(parts.group(2));
        if (hostBits < 0 || hostBits > bits) {
            throw new InvalidDocumentException(
                    "the prefix length must be from " + (writtenBits - bits) + " to " + writtenBits);
        }
        return new AddressRange(network, bits - hostBits);
    }

    public boolean contains(InetAddress address) {
        byte[] ours = network.getAddress();
        byte[] theirs = IpLiterals.of(address.getAddress()).getAddress();
        int highestDifferingBit =
                new BigInteger(1, ours).xor(new BigInteger(1, theirs)).bitLength();
        return ours.length == theirs.length && highestDifferingBit <= ours.length * Byte.SIZE - prefixLength;
    }
}
