package io.belfry.storage;

/**
 * A body's id also says how large the body is, so that deleting one can be accounted for without reading it. From the
 * top, an id has a marker bit, a number that rises, and the size as a small floating-point number. An id that format 1
 * gave is the number alone.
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

    /** It is less than 2% too low. Only for an id that {@link #hasSize}. */
    public static long size(long id) {
        long size = id & ((1 << SIZE_BITS) - 1);
        return (size & ((1 << MANTISSA_BITS) - 1)) << (size >> MANTISSA_BITS);
    }
}
