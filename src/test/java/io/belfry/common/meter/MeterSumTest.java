package io.belfry.common.meter;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.model.Arn;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class MeterSumTest {
    private static final Arn QUEUE = Arn.of("sqs", "us-east-1", "000000000000", "q");

    @Test
    void whatADeadNodeCountedStaysAndItsGaugesGo() {
        Meters whole = new Meters(1);
        MeterSum sum = new MeterSum(whole);
        UUID first = UUID.randomUUID();
        UUID second = UUID.randomUUID();

        sum.update(Map.of(first, node(3, 3)), Set.of(first, second), arn -> true);
        sum.update(Map.of(first, node(10, 7)), Set.of(first, second), arn -> true);
        sum.update(Map.of(second, node(2, 9)), Set.of(second), arn -> true);
        assertThat(whole.queue(QUEUE).get(QueueCount.SENT)).isEqualTo(12);
        assertThat(whole.queue(QUEUE).get(QueueCount.VISIBLE)).isEqualTo(9);

        sum.update(Map.of(first, node(11, 1)), Set.of(first, second), arn -> true);
        assertThat(whole.queue(QUEUE).get(QueueCount.SENT))
                .as("after the first has returned")
                .isEqualTo(13);
        assertThat(whole.queue(QUEUE).get(QueueCount.VISIBLE)).isEqualTo(10);

        sum.update(Map.of(), Set.of(second), arn -> false);
        assertThat(whole.queues()).isEmpty();
    }

    @Test
    void nodesNeedNotHaveTheSameCounts() {
        Meters whole = new Meters(1);
        MeterSum sum = new MeterSum(whole);
        UUID changing = UUID.randomUUID();
        UUID other = UUID.randomUUID();
        MeterSnapshot.Columns oneFewer = MeterSnapshot.Columns.of(count -> count != QueueCount.SENT);

        sum.update(Map.of(changing, node(3, 4, oneFewer), other, node(10, 20)), Set.of(changing, other), arn -> true);
        assertThat(whole.queue(QUEUE).get(QueueCount.SENT)).isEqualTo(10);
        assertThat(whole.queue(QUEUE).get(QueueCount.VISIBLE)).isEqualTo(24);

        sum.update(Map.of(changing, node(5, 1)), Set.of(changing, other), arn -> true);
        assertThat(whole.queue(QUEUE).get(QueueCount.SENT)).isEqualTo(15);
        assertThat(whole.queue(QUEUE).get(QueueCount.VISIBLE)).isEqualTo(21);
    }

    private static MeterSnapshot node(int sent, int visible) {
        return node(sent, visible, MeterSnapshot.Columns.of(count -> true));
    }

    private static MeterSnapshot node(int sent, int visible, MeterSnapshot.Columns columns) {
        Meters meters = new Meters(1);
        meters.queue(QUEUE).add(QueueCount.SENT, sent);
        meters.queue(QUEUE).set(QueueCount.VISIBLE, visible);
        return MeterSnapshot.of(meters, columns, false);
    }
}
