package io.belfry.delivery.firehose;

import static java.util.Objects.requireNonNull;

import io.belfry.broker.topic.Outcome;
import io.belfry.storage.PrivateFiles;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.UUID;

/** Stores objects as files. A file gets its final name only when it is complete and synced. */
record FolderStore(Vertx vertx, Path root) implements ObjectSink.ObjectStore {
    @Override
    public Future<Outcome> put(String objectKey, byte[] content) {
        return vertx.executeBlocking(() -> write(root.resolve(objectKey), content), false);
    }

    private Outcome write(Path file, byte[] content) throws IOException {
        Path folder = requireNonNull(file.getParent());
        createFolder(folder);
        // The partial file is kept outside the dated folders, so that readers do not see it.
        Path partial = root.resolve("." + UUID.randomUUID() + ".partial");
        try {
            // Messages are in clear here, so only the server's user and group may read them.
            Files.write(
                    Files.createFile(
                            partial,
                            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-r-----"))),
                    content);
            PrivateFiles.sync(partial);
            Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(partial);
        }
        PrivateFiles.sync(folder);
        return Outcome.DELIVERED;
    }

    /** A new folder is durable only once its parent has been synced. */
    private static void createFolder(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            Path parent = requireNonNull(folder.getParent());
            createFolder(parent);
            Files.createDirectories(folder);
            PrivateFiles.sync(parent);
        }
    }
}
