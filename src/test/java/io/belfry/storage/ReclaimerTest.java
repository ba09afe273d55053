package io.belfry.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReclaimerTest {
    private static final int BODY_BYTES = 250_000;
    private static final int SHARES = 4;

    @TempDir
    Path folder;

    @Test
    void aDeletedBacklogGoesAlthoughALargerOneStaysAndNothingMoreIsWritten() {
        try (DiskStore store = DiskStore.open(folder, true, SHARES)) {
            write(store, 0, 400);
        }
        try (DiskStore store = DiskStore.open(folder, false, SHARES)) {
            await().until(() -> Files.exists(folder.resolve("spare")));
            delete(store, IntStream.concat(IntStream.of(0), IntStream.range(280, 400)));

            await().atMost(Duration.ofSeconds(30)).until(() -> tableBytes() < 290L * BODY_BYTES);
            assertThat(IntStream.range(1, 280)).allMatch(number -> store.get(keyOf(number)) != null);
        }
    }

    @Test
    void whatWasDeletedBeforeARestartGoesAfterIt() {
        try (DiskStore store = DiskStore.open(folder, true, SHARES)) {
            write(store, 0, 120);
            delete(store, IntStream.range(0, 120));
        }

        try (DiskStore store = DiskStore.open(folder, false, SHARES)) {
            await().atMost(Duration.ofSeconds(30)).until(() -> tableBytes() < 4L * BODY_BYTES);
            assertThat(store.get(keyOf(0))).isNull();
        }
    }

    private static void write(Store store, int from, int to) {
        IntStream.range(from, to)
                .forEach(number -> store.commit(List.of(new Change(keyOf(number), new byte[BODY_BYTES], true))));
    }

    private static void delete(Store store, IntStream numbers) {
        store.commit(numbers.mapToObj(number -> new Change(keyOf(number), null)).toList());
    }

    private static byte[] keyOf(int number) {
        return Kind.BODY.key(BodyId.of(number, BODY_BYTES));
    }

    /** RocksDB's tables and logs. */
    private long tableBytes() {
        return Stream.of(folder.toFile().listFiles((parent, name) -> name.endsWith(".sst") || name.endsWith(".log")))
                .mapToLong(File::length)
                .sum();
    }
}
