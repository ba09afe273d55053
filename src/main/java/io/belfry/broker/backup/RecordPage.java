package io.belfry.broker.backup;

import io.belfry.storage.Row;
import io.belfry.storage.Snapshot;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * A page of a shard's records, in the format of a backup's file. Each record is its store key and its value, each
 * preceded by its length.
 *
 * @param last the store key after which the next page starts
 * @param crc32c the checksum of the records, to detect damage on the way from the server
 */
@SuppressWarnings("ArrayRecordComponent")
public record RecordPage(byte[] records, int count, byte[] last, long crc32c) {
    static final int BYTES = 1 << 20;

    /** An empty page is the end. */
    static RecordPage read(Snapshot snapshot, byte[] after) {
        List<Row> rows = snapshot.read(after, BYTES);
        ByteBuffer out = ByteBuffer.allocate(rows.stream()
                .mapToInt(row -> 2 * Integer.BYTES + row.key().length + row.value().length)
                .sum());
        rows.forEach(row -> out.putInt(row.key().length)
                .put(row.key())
                .putInt(row.value().length)
                .put(row.value()));
        return new RecordPage(
                out.array(),
                rows.size(),
                rows.isEmpty() ? after : rows.get(rows.size() - 1).key(),
                checksumOf(out.array()));
    }

    static Row readRow(DataInputStream in) throws IOException {
        return new Row(in.readNBytes(in.readInt()), in.readNBytes(in.readInt()));
    }

    boolean arrivedWhole() {
        return checksumOf(records) == crc32c;
    }

    private static long checksumOf(byte[] bytes) {
        CRC32C checksum = new CRC32C();
        checksum.update(bytes);
        return checksum.getValue();
    }
}
