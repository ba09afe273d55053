package io.belfry.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PlanTest {
    private static final int SHARDS = 8;

    private static Standing fresh(String address) {
        return new Standing(new Member(UUID.randomUUID(), address), 0, Set.of(), Set.of(), false);
    }

    /** As the node would report itself, once its standby copies are warm if they are to be. */
    private static Standing under(Plan plan, int generation, Member member, boolean warmed) {
        Set<Integer> owned = shards(shard -> member.equals(plan.ownerOf(shard)));
        return new Standing(
                member,
                generation,
                owned,
                shards(shard -> owned.contains(shard) || (warmed && member.equals(plan.standbyOf(shard)))),
                plan.leaving().contains(member));
    }

    private static Set<Integer> shards(IntPredicate wanted) {
        return IntStream.range(0, SHARDS).filter(wanted).boxed().collect(Collectors.toSet());
    }

    private static List<Standing> all(Plan plan, boolean warmed) {
        return plan.members().stream()
                .map(member -> under(plan, 1, member, warmed))
                .collect(Collectors.toCollection(ArrayList::new));
    }

    private static Plan first(int nodes) {
        return Plan.of(
                IntStream.range(0, nodes)
                        .mapToObj(i -> fresh("node-" + i + ":1"))
                        .toList(),
                SHARDS);
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 5, 8, 11})
    void sharesEvenlyAndThenStaysAsItIs(int nodes) {
        Plan plan = first(nodes);

        assertThat(all(plan, false))
                .allSatisfy(each ->
                        assertThat(each.owned().size()).isBetween(SHARDS / nodes, (SHARDS + nodes - 1) / nodes));
        assertThat(plan.seats())
                .allSatisfy(seat -> assertThat(seat.standby()).isNotNull().isNotEqualTo(seat.owner()));
        assertThat(Plan.of(all(plan, true), SHARDS)).isEqualTo(plan);
    }

    @Test
    void aNodeThatJoinsGetsShardsOnlyOnceItsCopiesAreWarm() {
        Plan before = first(3);
        List<Standing> joined = all(before, true);
        Standing newcomer = fresh("new:1");
        joined.add(newcomer);

        Plan warming = Plan.of(joined, SHARDS);
        assertThat(under(warming, 2, newcomer.member(), false).owned()).isEmpty();
        assertThat(under(Plan.of(all(warming, true), SHARDS), 3, newcomer.member(), false)
                        .owned())
                .hasSize(2);
    }

    @Test
    void aDeadNodesShardsGoToTheirStandbys() {
        Plan before = first(4);
        List<Standing> joined = all(before, true);
        Standing dead = joined.remove(0);

        Plan after = Plan.of(joined, SHARDS);
        assertThat(dead.owned())
                .isNotEmpty()
                .allSatisfy(shard -> assertThat(after.ownerOf(shard)).isEqualTo(before.standbyOf(shard)));
    }

    @Test
    void ofTwoNodesWithOneAddressTheOneAtWorkStays() {
        Plan before = first(2);
        List<Standing> joined = all(before, true);
        joined.add(0, fresh("node-1:1"));

        assertThat(Plan.of(joined, SHARDS)).isEqualTo(before);
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 4, 7})
    void aNodeThatLeavesServesEachShardUntilAnotherHasItWarm(int nodes) {
        Plan before = first(nodes);
        Member leaver = before.ownerOf(0);
        Plan cold = Plan.of(all(new Plan(before.members(), List.of(leaver), before.seats()), false), SHARDS);
        Plan warm = Plan.of(all(cold, true), SHARDS);

        assertThat(cold.ownerOf(0)).isEqualTo(leaver);
        assertThat(cold.letsGo(leaver)).isFalse();
        assertThat(warm.ownerOf(0)).isEqualTo(cold.standbyOf(0));
        assertThat(warm.letsGo(leaver)).isTrue();
        assertThat(warm.seats()).noneMatch(seat -> leaver.equals(seat.standby()));
    }

    @Test
    void nodesThatAllLeaveDoNotWaitForEachOther() {
        Plan before = first(3);
        Plan after = Plan.of(all(new Plan(before.members(), before.members(), before.seats()), true), SHARDS);

        assertThat(after.seats()).isEqualTo(before.seats());
        assertThat(after.members()).allMatch(after::letsGo);
    }
}
