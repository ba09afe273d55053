package io.belfry.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.model.Digests;
import io.belfry.testing.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A crash is a copy of the folder, taken while the store is open. */
class DiskStoreTest {
    private static final int COMMITS = 5;
    private static final byte[] VALUE = new byte[1000];

    @TempDir
    Path temporary;

    private int folders;

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void everyCommitSurvivesCrashesAcrossCheckpoints(long seed) throws IOException {
        SplittableRandom random = new SplittableRandom(seed);
        MemoryStore model = new MemoryStore();
        Path folder = newFolder();
        for (int life = 0; life < 4; life++) {
            // A sixteenth of the budget, so that checkpoints come often and the journal is overwritten.
            try (DiskStore store = DiskStore.open(folder, life == 0, 16)) {
                assertSameRows(store, model);
                for (int commit = 0; commit < 300; commit++) {
                    byte[] key = (random.nextBoolean() ? Kind.BODY : Kind.ENTRY).key(random.nextInt(40));
                    byte[] value = new byte[random.nextInt(60_000)];
                    random.nextBytes(value);
                    boolean absent = model.get(key) == null;
                    List<Change> changes = List.of(
                            random.nextInt(3) == 0
                                    ? new Change(key, null)
                                    : new Change(key, value, absent && random.nextBoolean()));
                    store.commit(changes);
                    model.commit(changes);
                    assertThat(store.get(key)).isEqualTo(model.get(key));
                    if (random.nextInt(60) == 0) {
                        assertSameRows(store, model);
                    }
                }
                folder = Crashes.copyOf(folder);
            }
        }
    }

    @Test
    void aCommitThatWasCutShortBeforeItWasAcknowledgedIsDropped() throws IOException {
        Path folder = newFolder();
        Path crashed;
        try (DiskStore store = DiskStore.open(folder, true, 1)) {
            store.commit(List.of(new Change(Kind.BODY.key(1), VALUE)));
            crashed = Crashes.copyOf(folder);
            store.commit(List.of(new Change(Kind.BODY.key(2), VALUE)));
            byte[] journal = Files.readAllBytes(folder.resolve("journal"));
            Files.write(crashed.resolve("journal"), Arrays.copyOf(journal, journal.length - 1));
        }

        try (DiskStore store = DiskStore.open(crashed, false, 1)) {
            assertThat(rows(store, Kind.BODY)).extracting(Row::key).containsExactly(Kind.BODY.key(1));
        }
    }

    @Test
    void aFlippedBitOrACutAnywhereInAcknowledgedCommitsIsRefused() throws IOException {
        Path crashed = crashAfterCommits();
        byte[] journal = Files.readAllBytes(crashed.resolve("journal"));
        int record = journal.length / COMMITS;
        for (int place : new int[] {0, 4, 7, record / 2, journal.length - record + 5, journal.length - 1}) {
            byte[] flipped = journal.clone();
            flipped[place] ^= 0x40;
            for (byte[] damaged : List.of(flipped, Arrays.copyOf(journal, place))) {
                Files.write(crashed.resolve("journal"), damaged);

                assertThatThrownBy(() -> DiskStore.open(crashed, false, 1))
                        .isInstanceOf(StoreException.class)
                        .hasMessageContaining("damaged");
                assertThat(crashed.resolve("journal")).hasBinaryContent(damaged);
            }
        }
    }

    @Test
    void theOperatorCanAcceptTheLoss() throws IOException {
        Path crashed = crashAfterCommits();
        byte[] journal = Files.readAllBytes(crashed.resolve("journal"));
        Files.write(crashed.resolve("journal"), Arrays.copyOf(journal, journal.length - 1));
        Files.delete(crashed.resolve("acknowledged"));

        try (DiskStore store = DiskStore.open(crashed, false, 1)) {
            assertThat(rows(store, Kind.BODY)).hasSize(COMMITS - 1);
        }
    }

    @Test
    void aMissingJournalIsRefused() throws IOException {
        Path crashed = crashAfterCommits();
        Files.delete(crashed.resolve("journal"));

        assertThatThrownBy(() -> DiskStore.open(crashed, false, 1))
                .isInstanceOf(StoreException.class)
                .hasMessageContaining("journal");
    }

    /** A power cut can keep a later log of RocksDB's and lose the end of an earlier one. */
    @Test
    void aGapInRocksDbIsMendedFromTheJournalUntilACheckpointHasVouchedForIt() throws IOException {
        Path folder = newFolder();
        Path crashed;
        Path log;
        int[] ends = new int[2];
        try (DiskStore store = DiskStore.open(folder, true, 1)) {
            log = Folders.filesIn(folder).stream()
                    .filter(file -> file.toString().endsWith(".log"))
                    .findFirst()
                    .orElseThrow();
            for (int i = 0; i < ends.length; i++) {
                ends[i] = (int) Files.size(log);
                store.commit(List.of(new Change(Kind.BODY.key(i), VALUE)));
                // It hands the change to RocksDB.
                rows(store, Kind.BODY);
            }
            crashed = Crashes.copyOf(folder);
        }
        for (Path each : List.of(crashed.resolve(log.getFileName()), log)) {
            byte[] whole = Files.readAllBytes(each);
            Files.write(
                    each,
                    StoreKeys.concat(Arrays.copyOf(whole, ends[0]), Arrays.copyOfRange(whole, ends[1], whole.length)));
        }

        try (DiskStore store = DiskStore.open(crashed, false, 1)) {
            assertThat(rows(store, Kind.BODY)).hasSize(2);
        }
        assertThatThrownBy(() -> DiskStore.open(folder, false, 1))
                .hasMessageContaining("a part of its records is missing");
    }

    private Path crashAfterCommits() throws IOException {
        Path folder = newFolder();
        try (DiskStore store = DiskStore.open(folder, true, 1)) {
            for (int i = 0; i < COMMITS; i++) {
                store.commit(List.of(new Change(Kind.BODY.key(i), VALUE, true)));
            }
            return Crashes.copyOf(folder);
        }
    }

    private Path newFolder() throws IOException {
        return Files.createDirectory(temporary.resolve("store-" + folders++));
    }

    private static void assertSameRows(Store store, Store model) {
        for (Kind kind : List.of(Kind.BODY, Kind.ENTRY)) {
            assertThat(contents(store, kind)).isEqualTo(contents(model, kind));
        }
    }

    private static List<String> contents(Store store, Kind kind) {
        return rows(store, kind).stream()
                .map(row -> Digests.hex(row.key()) + " " + Digests.md5Hex(row.value()))
                .toList();
    }

    private static List<Row> rows(Store store, Kind kind) {
        return store.scan(kind.prefix(), StoreKeys.endOf(kind.prefix()), 1000);
    }
}
