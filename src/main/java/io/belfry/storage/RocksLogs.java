package io.belfry.storage;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.CRC32C;

/**
 * Checks RocksDB's logs and manifests before RocksDB reads them. If damage has given a record the type of a recycled
 * log, RocksDB would hang on it.
 */
final class RocksLogs {
    private static final int BLOCK_BYTES = 32 << 10;
    /** A checksum, two bytes of length, and the type. */
    private static final int HEADER_BYTES = 7;

    private static final int LAST_PLAIN_TYPE = 4;
    private static final int CHECKSUM_MASK = 0xa282ead8;

    private RocksLogs() {}

    static void check(Path folder) {
        try {
            for (String name : PrivateFiles.namesIn(folder)) {
                if (name.matches("MANIFEST-[0-9]+|[0-9]+\\.log") && hasDamagedType(folder.resolve(name))) {
                    throw new StoreException(
                            "the store in " + folder + " is damaged: " + name + " is corrupt. Restore a backup", null);
                }
            }
        } catch (IOException e) {
            throw new StoreException("cannot open the store in " + folder + ": " + e, e);
        }
    }

    /** Other damage is left to RocksDB, since a power cut can cause it. */
    private static boolean hasDamagedType(Path file) throws IOException {
        byte[] block = new byte[BLOCK_BYTES];
        ByteBuffer view = ByteBuffer.wrap(block).order(ByteOrder.LITTLE_ENDIAN);
        CRC32C checksum = new CRC32C();
        try (InputStream in = Files.newInputStream(file)) {
            for (int end; (end = in.readNBytes(block, 0, BLOCK_BYTES)) > 0; ) {
                for (int at = 0; at + HEADER_BYTES <= end; ) {
                    int type = at + HEADER_BYTES - 1;
                    int next = Math.min(end, at + HEADER_BYTES + view.getChar(at + Integer.BYTES));
                    checksum.reset();
                    checksum.update(block, type, next - type);
                    if (Integer.rotateRight((int) checksum.getValue(), 15) + CHECKSUM_MASK != view.getInt(at)) {
                        return Byte.toUnsignedInt(block[type]) > LAST_PLAIN_TYPE;
                    }
                    at = next;
                }
            }
        }
        return false;
    }
}
