package io.belfry.storage;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChangeTableTest {
    @ParameterizedTest
    @ValueSource(ints = {3, 200, 20_000})
    void laidOverWhatWasFiledItAlwaysGivesTheLatestValue(int keys) {
        SplittableRandom random = new SplittableRandom(keys);
        Map<Long, byte[]> truth = new HashMap<>();
        Map<Long, byte[]> filed = new HashMap<>();
        ChangeTable table = new ChangeTable();
        for (int step = 0; step < 60_000; step++) {
            long number = random.nextInt(keys);
            byte[] value = random.nextInt(3) == 0 ? null : new byte[random.nextInt(40)];
            if (value != null) {
                random.nextBytes(value);
            }
            boolean absent = truth.put(number, value) == null;
            table.add(new Change(Kind.BODY.key(number), value, absent && value != null && random.nextBoolean()));

            if (random.nextInt(10 * keys) == 0) {
                List<Change> taken = new ArrayList<>();
                table = table.moveTo(taken) ? table : new ChangeTable();
                taken.forEach(change -> filed.put(StoreKeys.generationOf(change.key()), change.value()));
            }
            long asked = random.nextInt(keys);
            Change found = table.find(Kind.BODY.key(asked));
            assertThat(found == null ? filed.get(asked) : found.value()).isEqualTo(truth.get(asked));
        }
    }

    @Test
    void aRecordThatComesAndGoesLeavesNothing() {
        ChangeTable table = new ChangeTable();
        table.add(new Change(Kind.BODY.key(1), new byte[9], true));
        table.add(new Change(Kind.BODY.key(1), new byte[3]));
        table.add(new Change(Kind.BODY.key(1), null));

        assertThat(table.liveBytes()).isZero();
        assertThat(table.find(Kind.BODY.key(1))).isNull();
    }
}
