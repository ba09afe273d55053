package io.belfry.storage;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/**
 * A file with the number of commits that are known to be on disk. The journal alone cannot tell a torn last write,
 * which was never acknowledged, from an end that was damaged later.
 *
 * <p>The count is written after each sync and is not synced itself. After a power cut it may be too low, which is
 * harmless, but it is never too high.
 */
final class CommitCountFile implements Closeable {
    private final FileChannel file;
    private final ByteBuffer buffer = ByteBuffer.allocateDirect(Long.BYTES);

    CommitCountFile(Path path) throws IOException {
        file = FileChannel.open(path, CREATE, READ, WRITE);
    }

    long read() throws IOException {
        return file.read(buffer.clear(), 0) == Long.BYTES ? buffer.getLong(0) : 0;
    }

    void record(long commits) throws IOException {
        file.write(buffer.clear().putLong(0, commits), 0);
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
