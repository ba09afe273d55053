package io.belfry.api.access;

import io.belfry.common.meter.GuardMeters;
import io.belfry.delivery.Envelopes;
import io.belfry.model.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One file of the audit log, and the lines that wait for it. When it is full it becomes {@code NAME.1}. */
final class AuditFile {
    private static final Logger LOG = LoggerFactory.getLogger(AuditFile.class);
    private static final int MAX_WAITING = 10_000;

    private final Path file;
    private final long maxBytes;
    private final GuardMeters meters;
    private final BlockingQueue<AuditRecord> waiting = new LinkedBlockingQueue<>(MAX_WAITING);
    private final AtomicLong leftOut = new AtomicLong();
    private boolean failing;

    AuditFile(Path file, long maxBytes, GuardMeters meters) {
        this.file = file;
        this.maxBytes = maxBytes;
        this.meters = meters;
    }

    void add(AuditRecord record) {
        if (!waiting.offer(record)) {
            leaveOut(1);
        }
    }

    void leaveOut(int count) {
        leftOut.addAndGet(count);
        meters.unaudited().add(count);
    }

    /** This may block. Only one thread at a time may call it. */
    void flush(long nowMillis) {
        List<AuditRecord> records = new ArrayList<>();
        waiting.drainTo(records);
        long missing = leftOut.getAndSet(0);
        if (records.isEmpty() && missing == 0) {
            return;
        }
        ByteArrayOutputStream lines = new ByteArrayOutputStream();
        records.forEach(record -> addLine(lines, record));
        if (missing > 0) {
            addLine(
                    lines,
                    Json.object().put("time", Envelopes.timestamp(nowMillis)).put("leftOut", missing));
        }
        try {
            append(ByteBuffer.wrap(lines.toByteArray()));
            failing = false;
        } catch (IOException e) {
            leftOut.addAndGet(missing);
            leaveOut(records.size());
            if (!failing) {
                LOG.error("The audit log {} cannot be written: {}", file, e.toString());
            }
            failing = true;
        }
    }

    private static void addLine(ByteArrayOutputStream lines, Object record) {
        lines.writeBytes(Json.unbind(record));
        lines.write('\n');
    }

    /** It is opened each time, so that a log shipper may move it away. */
    private void append(ByteBuffer lines) throws IOException {
        if (Files.exists(file) && Files.size(file) + lines.remaining() > maxBytes) {
            Files.move(file, file.resolveSibling(file.getFileName() + ".1"), StandardCopyOption.REPLACE_EXISTING);
        }
        try (SeekableByteChannel channel = Files.newByteChannel(
                file,
                Set.of(StandardOpenOption.CREATE, StandardOpenOption.APPEND),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")))) {
            while (lines.hasRemaining()) {
                channel.write(lines);
            }
        }
    }
}
