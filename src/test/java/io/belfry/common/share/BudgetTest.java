package io.belfry.common.share;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BudgetTest {
    private final Budget budget = new Budget(1_000_000);

    @Test
    void oneResourceAloneGetsMostOfTheCapacity() {
        fill(List.of(budget.newShare("a")));

        assertThat(budget.held()).isBetween(780_000L, 800_000L);
    }

    @Test
    void aGreedyResourceLeavesRoomInItsOwnAccount() {
        Budget.Share greedy = budget.newShare("a");
        fill(List.of(greedy));

        assertThat(budget.newShare("a").tryTake(80_000)).isTrue();
        assertThat(greedy.hasRoomFor(100)).isFalse();
    }

    @Test
    void anAccountGainsLittleByHavingManyResources() {
        fill(Stream.generate(() -> budget.newShare("a")).limit(5000).toList());

        assertThat(budget.newShare("b").tryTake(80_000)).isTrue();
    }

    @Test
    void freedRoomGoesToWhoeverHoldsLess() {
        Budget.Share first = budget.newShare("a");
        Budget.Share second = budget.newShare("b");
        fill(List.of(first));
        fill(List.of(second));

        first.add(-10_000);

        assertThat(first.hasRoomFor(100)).isFalse();
        assertThat(second.hasRoomFor(100)).isTrue();
    }

    @Test
    void whatIsGivenBackCanBeTakenAgain() {
        Budget.Share share = budget.newShare("a");
        fill(List.of(share));

        share.set(0);

        assertThat(budget.held()).isZero();
        assertThat(share.hasRoomFor(780_000)).isTrue();
    }

    @Test
    void anUnlimitedBudgetRefusesNothing() {
        assertThat(new Budget(Long.MAX_VALUE).newShare("a").tryTake(1L << 50)).isTrue();
    }

    private static void fill(List<Budget.Share> shares) {
        for (boolean taken = true; taken; ) {
            taken = false;
            for (Budget.Share share : shares) {
                taken |= share.tryTake(100);
            }
        }
    }
}
