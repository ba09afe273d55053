package io.belfry.storage;

/**
 * Encodes a body's size in its id, so that deleting a body can be accounted for without reading it. From the highest
 * bit, an id has a marker, a rising number, and the size as a small floating-point number. An id from format 1 is the
 * number alone.
 */
public final class BodyId {
    private static final long SIZED = 1L << 62;
    private static final int MANTISSA_BITS = 7;
    private static final int SIZE_BITS = 12;

    private BodyId() {}

    public static long of(long number, int bytes) {
        int shift = Math.max(0, Integer.SIZE - Integer.numberOfLeadingZeros(bytes) - MANTISSA_BITS);
        return SIZED | number << SIZE_BITS | (long) shift << MANTISSA_BITS | bytes >> shift;
    }

    public static boolean hasSize(long id) {
        return id >= SIZED;
    }

    /** The result is at most 2% too low. Call it only for an id that {@link #hasSize}. */
    public static long size(long id) {
        long size = id & ((1 << SIZE_BITS) - 1);
        return (size & ((1 << MANTISSA_BITS) - 1)) << (size >> MANTISSA_BITS);
    }
}
