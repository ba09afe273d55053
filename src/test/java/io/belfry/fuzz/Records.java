package io.belfry.fuzz;

import io.belfry.common.crypto.Sealer;
import io.belfry.storage.Row;
import io.belfry.storage.StoreKeys;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * One stored record replaced, as checksums should never allow. Loading or using it may fail, but must not hang or run
 * out of memory. The first byte chooses the record. A sealed one is sealed again, so that its parser is reached.
 */
final class Records implements Target {
    private final List<Row> rows = Fixture.INSTANCE.rows;
    private final Sealer sealer = FuzzedServer.KEYS.sealer();

    @Override
    public boolean take(byte[] input) {
        if (input.length == 0 || Byte.toUnsignedInt(input[0]) >= rows.size()) {
            return false;
        }
        int index = Byte.toUnsignedInt(input[0]);
        byte[] value = Arrays.copyOfRange(input, 1, input.length);
        List<Row> damaged = new ArrayList<>(rows);
        damaged.set(
                index,
                new Row(rows.get(index).key(), opened(rows.get(index)).isPresent() ? sealer.seal(value) : value));
        try (FuzzedServer sandbox = new FuzzedServer(damaged)) {
            return Fixture.INSTANCE.exercise(sandbox).stream().allMatch(answer -> answer.status() == 200);
        } catch (RuntimeException unreadable) {
            return false;
        }
    }

    @Override
    public List<byte[]> seeds() {
        return IntStream.range(0, rows.size())
                .mapToObj(i -> StoreKeys.concat(
                        new byte[] {(byte) i},
                        opened(rows.get(i)).orElse(rows.get(i).value())))
                .toList();
    }

    private Optional<byte[]> opened(Row row) {
        try {
            return Optional.of(sealer.open(row.value()));
        } catch (Sealer.BrokenSealException inClear) {
            return Optional.empty();
        }
    }
}
