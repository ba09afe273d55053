package io.belfry.storage;

/** The versions of the stored format, which data folders, backups and a cluster's topics share. */
public final class Format {
    /** What this build writes, unless other nodes hold it back: see {@link WritableFormat}. */
    public static final int VERSION = 2;

    /** The oldest that this build opens. */
    public static final int FIRST = 1;

    private Format() {}

    /** @param what such as "field 7" */
    static StoreException unknown(String what) {
        return new StoreException(
                "A stored record has the " + what + ", which format version " + VERSION
                        + " does not know. A newer release wrote it, or it is damaged.",
                null);
    }
}
