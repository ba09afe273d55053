package io.belfry.common.wire;

import com.fasterxml.jackson.core.util.ByteArrayBuilder;

/** Each thread's buffer for writing a response. It grows in blocks, and keeps one of at most 128 KiB between uses. */
final class ResponseBuffer {
    private static final int FIRST_BLOCK_BYTES = 16 * 1024;
    private static final ThreadLocal<ByteArrayBuilder> BUFFERS =
            ThreadLocal.withInitial(() -> new ByteArrayBuilder(FIRST_BLOCK_BYTES));

    private ResponseBuffer() {}

    /** Returns an empty buffer, which the caller may use until this thread calls this method again. */
    static ByteArrayBuilder take() {
        ByteArrayBuilder buffer = BUFFERS.get();
        buffer.reset();
        return buffer;
    }
}
