package io.belfry.cluster;

import java.util.Set;

/**
 * What a node tells the group when it joins.
 *
 * @param generation of the plan by which it owns what it does
 * @param warm the shards that it could take over at once
 * @param leaving whether it is stopping, and only waits for others to take its shards
 */
record MemberState(Member member, int generation, Set<Integer> owned, Set<Integer> warm, boolean leaving) {}
