package io.belfry.common.net;

/** The kernel takes a small answer at once, however slow its reader is, so such an answer holds no memory of the server's. */
public final class SmallAnswer {
    public static final int MAX_BYTES = 64 << 10;

    private SmallAnswer() {}
}
