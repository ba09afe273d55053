package io.belfry.cluster;

import java.util.UUID;

/** The last 16 bits of a subscription's id, which tell the node that it was made through. The other 106 are still random. */
final class NodeMark {
    private static final long BITS = 0xffff;

    private NodeMark() {}

    static UUID newId(String address) {
        UUID random = UUID.randomUUID();
        return new UUID(
                random.getMostSignificantBits(),
                (random.getLeastSignificantBits() & ~BITS) | (address.hashCode() & BITS));
    }

    static boolean isOn(UUID id, String address) {
        return ((id.getLeastSignificantBits() ^ address.hashCode()) & BITS) == 0;
    }
}
