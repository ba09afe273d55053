package io.belfry.storage;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.model.Digests;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TransactionTest {
    private static final List<Kind> KINDS = List.of(Kind.ENTRY, Kind.BODY, Kind.GROUP);
    private static final int[] LIMITS = {1, 2, 10, 100};

    @ParameterizedTest
    @CsvSource({"false, 1", "false, 2", "true, 3"})
    void readsSeeUncommittedChangesAndOnlyCommittedOnesLast(boolean onDisk, long seed, @TempDir Path folder) {
        SplittableRandom random = new SplittableRandom(seed);
        try (Store store = onDisk ? DiskStore.open(folder, true, 1) : new MemoryStore()) {
            Transaction transaction = new Transaction(store);
            NavigableMap<byte[], byte[]> model = new TreeMap<>(StoreKeys.ORDER);
            NavigableMap<byte[], byte[]> committed = new TreeMap<>(model);
            for (int step = 0; step < 5000; step++) {
                Kind kind = KINDS.get(random.nextInt(KINDS.size()));
                int number = random.nextInt(100, 160);
                byte[] key = kind.key(number);
                int roll = random.nextInt(100);
                if (roll < 40) {
                    model.put(key, new RecordWriter().number(step).toBytes());
                    transaction.put(key, model.get(key));
                } else if (roll < 70) {
                    model.remove(key);
                    transaction.delete(key);
                } else if (roll < 97) {
                    byte[] to = kind.key(number + random.nextLong(60));
                    int limit = LIMITS[random.nextInt(LIMITS.length)];
                    assertThat(transaction.get(key)).as("seed %d", seed).isEqualTo(model.get(key));
                    assertThat(transaction.scan(key, to, limit).stream()
                                    .map(row -> show(row.key(), row.value()))
                                    .toList())
                            .as("seed %d", seed)
                            .isEqualTo(model.subMap(key, to).entrySet().stream()
                                    .limit(limit)
                                    .map(row -> show(row.getKey(), row.getValue()))
                                    .toList());
                } else if (roll < 99) {
                    transaction.commit();
                    committed = new TreeMap<>(model);
                } else {
                    transaction = new Transaction(store);
                    model = new TreeMap<>(committed);
                }
            }
        }
    }

    @Test
    void aWalkCrossesPagesAndFindsEveryGeneration() {
        Transaction transaction = new Transaction(new MemoryStore());
        for (long number = 0; number < 3072; number++) {
            transaction.put(StoreKeys.append(Kind.ENTRY.key(254 + number / 1024), number), new byte[0]);
            if (number == 1500) {
                transaction.commit();
            }
        }
        List<Long> seen = new ArrayList<>();
        transaction.forEach(Kind.ENTRY.prefix(), row -> seen.add(StoreKeys.numberAt(row.key(), 9)));
        assertThat(seen).isEqualTo(LongStream.range(0, 3072).boxed().toList());
        assertThat(transaction.generationsOf(Kind.ENTRY)).containsExactlyInAnyOrder(254L, 255L, 256L);
    }

    private static String show(byte[] key, byte[] value) {
        return Digests.hex(key) + "=" + Digests.hex(value);
    }
}
