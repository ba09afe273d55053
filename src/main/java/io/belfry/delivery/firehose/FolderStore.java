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

/** Objects as files. One appears under its name only when it is whole and synced. */
record FolderStore(Vertx vertx, Path root) implements ObjectSink.ObjectStore {
    @Override
    public Future<Outcome> put(String key, byte[] content) {
        return vertx.executeBlocking(() -> write(root.resolve(key), content), false);
    }

    private Outcome write(Path file, byte[] content) throws IOException {
        Path folder = requireNonNull(file.getParent());
        createFolder(folder);
        // Outside the dated folders, where no reader looks.
        Path draft = root.resolve("." + UUID.randomUUID() + ".partial");
        try {
            // Messages are in clear here, so only the server's user and group may read them.
            Files.write(
                    Files.createFile(
                            draft, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-r-----"))),
                    content);
            PrivateFiles.sync(draft);
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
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
