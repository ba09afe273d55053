package io.belfry.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.broker.kms.StandInKms;
import io.belfry.broker.shard.ShardSplitter;
import io.belfry.broker.shard.ShardUpgrade;
import io.belfry.common.crypto.Sealer;
import io.belfry.model.Clock;
import io.belfry.storage.Change;
import io.belfry.storage.DataFolder;
import io.belfry.storage.DiskStore;
import io.belfry.storage.Format;
import io.belfry.storage.Kind;
import io.belfry.storage.MemoryStore;
import io.belfry.storage.Row;
import io.belfry.storage.Store;
import io.belfry.storage.StoreKeys;
import io.belfry.testing.Folders;
import io.belfry.testing.TestServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The upgrade of a data folder from format 1. {@link StoredFolderTest} checks that nothing is lost by it. */
class UpgradeTest {
    @TempDir
    Path home;

    @AutoClose
    private final StandInKms outside = new StandInKms();

    private Path data;

    /** Tells of each durable step as soon as the store has taken it. */
    private record Watched(Store store, Runnable afterStep, AtomicInteger rowsRead) implements Store {
        @Override
        public byte[] get(byte[] key) {
            return store.get(key);
        }

        @Override
        public List<Row> scan(byte[] from, byte[] to, int limit) {
            List<Row> rows = store.scan(from, to, limit);
            rowsRead.addAndGet(rows.size());
            return rows;
        }

        @Override
        public void commit(List<Change> changes) {
            store.commit(changes);
            afterStep.run();
        }

        @Override
        public void eraseFormerValues(Collection<Kind> kinds) {
            store.eraseFormerValues(kinds);
            afterStep.run();
        }

        @Override
        public void close() {
            store.close();
        }
    }

    @BeforeEach
    void copy() throws IOException {
        data = home.resolve("data");
        Folders.copy(FrozenData.FOLDER, data);
    }

    @Test
    void whatTheJournalHadInClearIsErased() throws IOException {
        assertThat(ClearTexts.in(data)).containsAll(ClearTexts.ALL);

        Storage running = open(data);
        try (running) {
            assertThat(ClearTexts.in(data)).isEmpty();
        }
        assertThat(data.resolve("format")).hasContent("version=" + Format.VERSION + "\nshards=2");
    }

    @Test
    void whatRocksDbHadInClearIsErased() throws IOException {
        // The first opening moves the journal to RocksDB's log, and the second moves that to its tables.
        for (int time = 0; time < 2 * FrozenData.SHARDS; time++) {
            DiskStore.open(data.resolve("shard-" + time % FrozenData.SHARDS), false, 1)
                    .close();
        }
        assertThat(ClearTexts.in(data)).hasSizeGreaterThan(ClearTexts.ALL.size() / 2);

        open(data).close();

        assertThat(ClearTexts.in(data)).isEmpty();
    }

    @Test
    void aWrongMasterKeyLeavesTheFolderToTheOlderRelease() throws IOException {
        ServerOptions right = FrozenData.options(data, Duration.ZERO, outside);
        ServerOptions wrong = new ServerOptions(
                "127.0.0.1",
                0,
                data,
                false,
                right.mode(),
                right.config(),
                right.clock(),
                name -> name.equals(MasterKey.VARIABLE) ? "f".repeat(64) : null);

        assertThatThrownBy(() -> new Storage(wrong)).hasMessageContaining("master key is not the one");
        assertThat(data.resolve("format")).hasSameBinaryContentAs(FrozenData.FOLDER.resolve("format"));
    }

    /** A commit is whole or absent after a crash, so these are all the states that a killed upgrade can leave. */
    @Test
    void anUpgradeThatIsKilledAfterAnyStepGoesOn() throws IOException {
        List<Path> crashes = new ArrayList<>();
        Runnable crash = () -> crashes.add(copyOf(data, home.resolve("crash-" + crashes.size())));
        try (DataFolder folder = DataFolder.openExisting(data)) {
            Sealer sealer = sealerOf(folder);
            folder.markCurrent();
            crash.run();
            for (int shard = 0; shard < FrozenData.SHARDS; shard++) {
                try (Store store = new Watched(folder.openStore(shard), crash, new AtomicInteger())) {
                    ShardUpgrade.runIfDue(shard, store, sealer, true);
                }
            }
        }
        List<String> whole = upgradedRecords(data);

        assertThat(crashes).hasSizeGreaterThan(20);
        for (Path crashed : crashes) {
            assertThat(upgradedRecords(crashed)).as("%s", crashed).isEqualTo(whole);
            assertThat(ClearTexts.in(crashed)).as("%s", crashed).isEmpty();
        }
        FrozenContents.check(later -> new TestServer(FrozenData.options(crashes.get(5), later, outside)));
    }

    @Test
    void aLargeBacklogIsNotReadAgainFromItsStart() {
        int backlog = 40_000;
        MemoryStore store = new MemoryStore();
        Sealer sealer;
        try (DataFolder folder = DataFolder.openExisting(data)) {
            sealer = sealerOf(folder);
            try (Store first = folder.openStore(0)) {
                byte[] entry = rowsOf(first, Kind.ENTRY).stream()
                        .map(Row::value)
                        .filter(value -> !ClearTexts.in(value).isEmpty())
                        .findFirst()
                        .orElseThrow();
                ShardSplitter.forEachPage(first, Kind.SHARD, store::commit);
                store.commit(LongStream.range(0, backlog)
                        .mapToObj(number -> new Change(Kind.ENTRY.key(number), entry))
                        .toList());
            }
        }

        AtomicInteger rowsRead = new AtomicInteger();
        Store diesAtEachStep = new Watched(
                store,
                () -> {
                    throw new IllegalStateException("killed");
                },
                rowsRead);
        for (int start = 0; start < 20; start++) {
            assertThatThrownBy(() -> ShardUpgrade.runIfDue(0, diesAtEachStep, sealer, true))
                    .hasMessage("killed");
        }

        assertThat(rowsRead).hasValue(backlog);
        assertThat(rowsOf(store, Kind.ENTRY))
                .hasSize(backlog)
                .allMatch(row -> ClearTexts.in(row.value()).isEmpty());
    }

    @Test
    void anImportUpgradesItsCopyAndLeavesTheFolderAsItWas() throws IOException {
        MemoryStore part = new MemoryStore();
        try (DataFolder folder = DataFolder.openExisting(data)) {
            Sealer sealer = sealerOf(folder);
            try (Store source = folder.openStore(0)) {
                ShardSplitter.into(part, 0, FrozenData.SHARDS, source, sealer, Clock.SYSTEM);

                assertThat(ShardUpgrade.isDue(source)).isTrue();
                assertThat(rowsOf(part, Kind.KEPT)).isNotEmpty().hasSameSizeAs(rowsOf(source, Kind.KEPT));
            }
        }

        assertThat(ShardUpgrade.isDue(part)).isFalse();
        for (Kind kind : Kind.values()) {
            assertThat(rowsOf(part, kind))
                    .allMatch(row -> ClearTexts.in(StoreKeys.concat(row.key(), row.value()))
                            .isEmpty());
        }
        assertThat(data.resolve("format")).hasSameBinaryContentAs(FrozenData.FOLDER.resolve("format"));
    }

    private Storage open(Path folder) {
        return new Storage(FrozenData.options(folder, Duration.ZERO, outside));
    }

    /** Each as its key and its length, since sealing gives other bytes each time. */
    private List<String> upgradedRecords(Path folder) {
        List<String> records = new ArrayList<>();
        try (Storage storage = open(folder)) {
            for (int shard = 0; shard < FrozenData.SHARDS; shard++) {
                try (Store store = storage.open(shard)) {
                    assertThat(ShardUpgrade.isDue(store)).isFalse();
                    for (Kind kind : EnumSet.complementOf(EnumSet.of(Kind.CHECKPOINT))) {
                        rowsOf(store, kind)
                                .forEach(row ->
                                        records.add(HexFormat.of().formatHex(row.key()) + " " + row.value().length));
                    }
                }
            }
        }
        return records;
    }

    private static List<Row> rowsOf(Store store, Kind kind) {
        return store.scan(kind.prefix(), StoreKeys.endOf(kind.prefix()), Integer.MAX_VALUE);
    }

    private static Sealer sealerOf(DataFolder folder) {
        try (Store first = folder.openStore(0)) {
            return Secrets.keyringIn(first, MasterKey.ofCluster(FrozenData.ENVIRONMENT::get), folder.path())
                    .sealer();
        }
    }

    private static Path copyOf(Path folder, Path copy) {
        try {
            Folders.copy(folder, copy);
            return copy;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
