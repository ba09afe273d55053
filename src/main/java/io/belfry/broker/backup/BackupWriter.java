package io.belfry.broker.backup;

import io.belfry.model.SetupException;
import io.belfry.storage.PrivateFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/**
 * Writes a backup's folder, on the caller's machine. If it is closed before {@link #finish}, it removes what it wrote.
 */
public final class BackupWriter implements AutoCloseable {
    private final Path folder;
    private final List<Manifest.Part> parts = new ArrayList<>();
    private final List<Path> unfinished = new ArrayList<>();

    public BackupWriter(Path folder) {
        this.folder = folder;
        try {
            PrivateFiles.createFolder(folder);
            if (!PrivateFiles.namesIn(folder).isEmpty()) {
                throw new SetupException(
                        folder + " is not empty. A backup needs a new or empty folder, and never replaces another.");
            }
        } catch (IOException e) {
            throw PrivateFiles.cannot("make", folder, e);
        }
    }

    /** @param pages gives the shard's page that follows a store key */
    public void addShard(Function<byte[], RecordPage> pages) {
        Path path = folder.resolve(Manifest.fileOf(parts.size()));
        try (FileChannel file = FileChannel.open(
                path,
                Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")))) {
            unfinished.add(path);
            parts.add(Manifest.Part.of(pages, page -> append(page, file, path)));
            file.force(true);
        } catch (IOException e) {
            throw PrivateFiles.cannot("write", path, e);
        }
    }

    public void addFile(String name, String text) {
        unfinished.add(folder.resolve(name));
        PrivateFiles.write(folder.resolve(name), text);
    }

    /** @param version the format of the server that the records came from */
    public void finish(int version, String taken) {
        new Manifest(version, taken, parts).write(folder);
        unfinished.clear();
    }

    @Override
    public void close() {
        unfinished.forEach(PrivateFiles::deleteFolder);
    }

    private static void append(RecordPage page, FileChannel file, Path path) {
        if (!page.arrivedWhole()) {
            throw new SetupException("Records were damaged on their way from the server. Take the backup again.");
        }
        try {
            for (ByteBuffer rest = ByteBuffer.wrap(page.records()); rest.hasRemaining(); ) {
                file.write(rest);
            }
        } catch (IOException e) {
            throw PrivateFiles.cannot("write", path, e);
        }
    }
}
