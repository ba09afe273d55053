package io.belfry.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.model.Digests;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The power fails during a commit. Of the bytes that were written and not yet synced, any may have reached the disk. */
class PowerLossTest {
    private static final int SECTOR = 512;

    /** Raise it with -DpowerCuts=1000 for a longer search. */
    private static final int CUTS = Integer.getInteger("powerCuts", 40);

    /** So small a share of the budget that checkpoints come every few commits. */
    private static final int SHARES = 256;

    private static final List<Kind> KINDS = List.of(Kind.BODY, Kind.ENTRY);

    @TempDir
    Path temporary;

    private final SplittableRandom random = new SplittableRandom(1);

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aJournalRecordTornAtAnyByteIsDroppedWhole(boolean overAnEarlierPass) throws IOException {
        Path path = temporary.resolve("journal");
        byte[] before;
        try (Journal journal = new Journal(path, true, true)) {
            // Records of one size, so that those of the earlier pass lie exactly where the next is looked for.
            for (int i = 0; overAnEarlierPass && i < 4; i++) {
                journal.append(put(9));
            }
            journal.rewind(new byte[] {1});
            journal.append(put(1));
            before = Files.readAllBytes(path);
            journal.append(put(2));
        }
        byte[] after = Files.readAllBytes(path);
        for (int cut = 0; cut <= after.length; cut++) {
            byte[] head = Arrays.copyOf(before, Math.max(before.length, cut));
            System.arraycopy(after, 0, head, 0, cut);
            byte[] tail = Arrays.copyOf(before, after.length);
            System.arraycopy(after, cut, tail, cut, after.length - cut);
            for (byte[] torn : List.of(head, Arrays.copyOf(head, after.length), tail)) {
                assertThat(keysIn(torn)).isEqualTo(Arrays.equals(torn, after) ? List.of(1L, 2L) : List.of(1L));
            }
        }
    }

    @Test
    void aStoreKeepsEveryAcknowledgedCommitAndAllOrNoneOfTheLast() throws IOException {
        Path folder = Files.createDirectory(temporary.resolve("store"));
        Map<String, String> without = new TreeMap<>();
        Map<String, String> with = without;
        for (int life = 0; life <= CUTS; life++) {
            try (DiskStore store = DiskStore.open(folder, life == 0, SHARES)) {
                Map<String, String> recovered = contents(store);
                assertThat(recovered).as("after cut %d", life).isIn(without, with);
                with = new TreeMap<>(recovered);
                Synced synced = new Synced(folder);
                for (int left = random.nextInt(12); left >= 0; left--) {
                    if (random.nextInt(3) == 0) {
                        // A scan hands changes to RocksDB without a sync.
                        assertThat(contents(store)).isEqualTo(with);
                    }
                    without = new TreeMap<>(with);
                    synced.commit(store, changesTo(with), left == 0);
                }
                folder = synced.cutPower();
            }
        }
    }

    @Test
    void damageToWhatRocksDbHadSyncedIsStillRefusedAndLeftAsItIs() throws IOException {
        Path folder = Files.createDirectory(temporary.resolve("store"));
        Path crashed;
        try (DiskStore store = DiskStore.open(folder, true, SHARES)) {
            // Large enough for a checkpoint, after which the journal is overwritten.
            store.commit(List.of(new Change(Kind.BODY.key(1), new byte[30_000])));
            store.commit(put(2));
            crashed = Crashes.copyOf(folder);
        }
        Path log = crashed.resolve(Collections.max(logsIn(crashed).keySet()));
        byte[] damaged = Files.readAllBytes(log);
        damaged[damaged.length / 2] ^= 1;
        Files.write(log, damaged);

        assertThatThrownBy(() -> DiskStore.open(crashed, false, SHARES)).hasMessageContaining("checksum mismatch");
        Files.delete(crashed.resolve("acknowledged"));
        assertThatThrownBy(() -> DiskStore.open(crashed, false, SHARES)).hasMessageContaining("checksum mismatch");
        assertThat(log).hasBinaryContent(damaged);
    }

    /** Knows what a store's files held at their last sync. */
    private final class Synced {
        private final Path folder;
        private final List<byte[]> witnesses = new ArrayList<>();
        private byte[] journal;
        private Map<String, Long> logs;
        private boolean checkpointed;

        Synced(Path folder) {
            this.folder = folder;
            this.logs = logsIn(folder);
        }

        void commit(Store store, List<Change> changes, boolean last) throws IOException {
            journal = Files.readAllBytes(folder.resolve("journal"));
            witnesses.add(Files.readAllBytes(folder.resolve("acknowledged")));
            Map<String, Long> before = logsIn(folder);
            store.commit(changes);
            Map<String, Long> after = logsIn(folder);
            checkpointed = !after.equals(before);
            // RocksDB starts a new log when it flushes, and then it is not known here how much is still to be synced.
            if ((checkpointed && !last) || !after.keySet().equals(logs.keySet())) {
                logs = after;
            }
        }

        /** The last commit was syncing the journal, or had gone on to a checkpoint. */
        Path cutPower() throws IOException {
            Path copy = Crashes.copyOf(folder);
            if (!checkpointed) {
                tear(copy.resolve("journal"), journal);
            }
            Files.write(copy.resolve("acknowledged"), witnesses.get(random.nextInt(witnesses.size())));
            String newest = Collections.max(logsIn(copy).keySet());
            if (logs.containsKey(newest)) {
                Path log = copy.resolve(newest);
                byte[] written = Files.readAllBytes(log);
                int synced = Math.toIntExact(logs.get(newest));
                if (checkpointed) {
                    // Its mark is written only once all before it is synced.
                    int markAt = Math.max(synced, startOfLastRecord(written));
                    if (random.nextInt(3) == 0) {
                        synced = markAt;
                    } else {
                        Files.write(log, Arrays.copyOf(written, markAt));
                    }
                }
                tear(log, Arrays.copyOf(written, synced));
            }
            return copy;
        }
    }

    /** Keeps the new bytes up to some point, or in some sectors. A file that grew may have zeros where they are missing. */
    private void tear(Path file, byte[] synced) throws IOException {
        byte[] written = Files.readAllBytes(file);
        int first = Arrays.mismatch(synced, written);
        if (first < 0) {
            return;
        }
        int cut = first + random.nextInt(Math.min(written.length - first, 40_000) + 1);
        int way = random.nextInt(4);
        byte[] torn = Arrays.copyOf(synced, way == 0 ? Math.max(synced.length, cut) : written.length);
        for (int at = 0; at < written.length; at += SECTOR) {
            int end = Math.min(at + SECTOR, way < 2 ? cut : written.length);
            if (end > at && (way < 2 || random.nextInt(way == 2 ? 2 : 20) > 0)) {
                System.arraycopy(written, at, torn, at, end - at);
            }
        }
        Files.write(file, torn);
    }

    private List<Change> changesTo(Map<String, String> model) {
        List<Change> changes = new ArrayList<>();
        for (int left = random.nextInt(4); left >= 0; left--) {
            byte[] key = KINDS.get(random.nextInt(2)).key(random.nextInt(20));
            byte[] value = new byte[random.nextInt(6000)];
            random.nextBytes(value);
            if (random.nextInt(3) == 0) {
                model.remove(Digests.hex(key));
                changes.add(new Change(key, null));
            } else {
                changes.add(new Change(key, value, model.put(Digests.hex(key), Digests.md5Hex(value)) == null));
            }
        }
        return changes;
    }

    private List<Long> keysIn(byte[] journalBytes) throws IOException {
        List<Long> keys = new ArrayList<>();
        try (Journal journal = new Journal(Files.write(temporary.resolve("torn"), journalBytes), false, true)) {
            journal.rewind(new byte[] {1});
            for (List<Change> changes = journal.readNext(); changes != null; changes = journal.readNext()) {
                keys.add(StoreKeys.generationOf(changes.get(0).key()));
            }
        }
        return keys;
    }

    /** RocksDB's log is blocks of 32 KiB with fragments in them: a checksum, two bytes of length, a type, and the data. */
    private static int startOfLastRecord(byte[] log) {
        int block = 32 << 10;
        int header = 7;
        int start = 0;
        for (int at = 0; at < log.length; ) {
            if (block - at % block < header) {
                at += block - at % block;
            } else {
                boolean wholeOrFirst = log[at + 6] <= 2;
                start = wholeOrFirst ? at : start;
                at += header + Byte.toUnsignedInt(log[at + 4]) + (Byte.toUnsignedInt(log[at + 5]) << Byte.SIZE);
            }
        }
        return start;
    }

    private static List<Change> put(int number) {
        return List.of(
                new Change(Kind.BODY.key(number), ("value " + number).repeat(8).getBytes(UTF_8)));
    }

    private static Map<String, Long> logsIn(Path folder) {
        Map<String, Long> logs = new HashMap<>(Crashes.sizes(folder));
        logs.keySet().removeIf(name -> !name.endsWith(".log"));
        return logs;
    }

    private static Map<String, String> contents(Store store) {
        Map<String, String> contents = new TreeMap<>();
        for (Kind kind : KINDS) {
            store.scan(kind.prefix(), StoreKeys.endOf(kind.prefix()), 1000)
                    .forEach(row -> contents.put(Digests.hex(row.key()), Digests.md5Hex(row.value())));
        }
        return contents;
    }
}
