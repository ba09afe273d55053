package io.belfry.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.testing.Damage;
import io.belfry.testing.Folders;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Damages each of a store's files in turn. The store must then refuse, or give every record as it was. */
class DamagedStoreTest {
    /** For each file and kind of damage. Raise it with -Ddamages=100 for a longer search. */
    private static final int PLACES = Integer.getInteger("damages", 1);

    /** So small a share of the budget that tables are written every few commits. */
    private static final int SHARES = 64;

    @TempDir
    Path temporary;

    private final SplittableRandom random = new SplittableRandom(1);
    private final MemoryStore model = new MemoryStore();
    private final Map<String, Integer> outcomes = new TreeMap<>();
    private long keys;

    @ParameterizedTest(name = "crashed: {0}, with {1} commits since the start")
    @CsvSource({"false, 3", "true, 60"})
    void noDamageGoesUnnoticed(boolean crashed, int lastCommits) throws IOException {
        Path folder = Files.createDirectory(temporary.resolve("store"));
        try (DiskStore store = DiskStore.open(folder, true, SHARES)) {
            commit(store, 20);
        }
        try (DiskStore store = DiskStore.open(folder, false, SHARES)) {
            commit(store, lastCommits);
            folder = crashed ? Crashes.copyOf(folder) : folder;
        }

        for (Path file : Folders.filesIn(folder)) {
            int size = Math.toIntExact(Files.size(file));
            if (size == 0) {
                continue;
            }
            check(file, Damage.MISSING, 0);
            if (file.getFileName().toString().matches("MANIFEST.*|.*[.]log")) {
                checkRecycledType(file);
            }
            for (Damage damage : List.of(Damage.FLIPPED, Damage.CUT, Damage.ZEROED)) {
                // RocksDB takes a damaged end for a write that a crash cut short.
                check(file, damage, Math.max(0, size - 1 - random.nextInt(8)));
                for (int i = 0; i < PLACES; i++) {
                    check(file, damage, random.nextInt(size));
                }
            }
        }
        System.out.println(outcomes);
        assertThat(outcomes.keySet())
                .noneMatch(outcome -> outcome.contains("LOST"))
                .contains("MANIFEST- refused", ".log refused", ".sst refused");
    }

    private void check(Path file, Damage damage, int place) throws IOException {
        Path copy = temporary.resolve("damaged");
        Folders.copy(file.getParent(), copy);
        damage.apply(copy.resolve(file.getFileName()), place);
        String outcome = outcomeOf(copy);
        // A refusal must not turn into a silent start when a supervisor tries again.
        if (outcome.equals("refused") && outcomeOf(copy).equals("LOST")) {
            outcome = "LOST at the second start";
        }
        outcomes.merge(
                file.getFileName().toString().replaceAll("[0-9]", "") + " " + outcome
                        + (outcome.contains("LOST") ? " when " + damage : ""),
                1,
                Integer::sum);
        PrivateFiles.deleteFolder(copy);
    }

    /** One flipped bit in the type of a record. */
    private void checkRecycledType(Path log) throws IOException {
        Path copy = temporary.resolve("recycled");
        Folders.copy(log.getParent(), copy);
        byte[] bytes = Files.readAllBytes(log);
        bytes[6] ^= 4;
        Files.write(copy.resolve(log.getFileName()), bytes);
        assertThatThrownBy(() -> DiskStore.open(copy, false, SHARES)).hasMessageContaining("is corrupt");
        PrivateFiles.deleteFolder(copy);
    }

    private String outcomeOf(Path folder) {
        try (DiskStore store = DiskStore.open(folder, false, SHARES)) {
            return contents(store).equals(contents(model)) ? "intact" : "LOST";
        } catch (StoreException refusal) {
            return "refused";
        }
    }

    private void commit(Store store, int commits) {
        for (int i = 0; i < commits; i++) {
            byte[] body = new byte[random.nextInt(20_000)];
            random.nextBytes(body);
            List<Change> changes = List.of(
                    new Change(Kind.BODY.key(++keys), body),
                    new Change(Kind.ENTRY.key(keys), Arrays.copyOf(body, 40)),
                    new Change(Kind.ENTRY.key(random.nextLong(keys)), null));
            store.commit(changes);
            model.commit(changes);
        }
    }

    private static List<ByteBuffer> contents(Store store) {
        return Stream.of(Kind.BODY, Kind.ENTRY)
                .flatMap(kind -> store.scan(kind.prefix(), StoreKeys.endOf(kind.prefix()), 1000).stream())
                .map(row -> ByteBuffer.wrap(StoreKeys.concat(row.key(), row.value())))
                .toList();
    }
}
