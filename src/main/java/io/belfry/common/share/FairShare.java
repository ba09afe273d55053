package io.belfry.common.share;

/**
 * The one rule by which anything finite is shared out: an owner may hold at most eight times what it leaves free for
 * others. So one owner alone can use most of the capacity, whoever holds most is refused first, and an owner that holds
 * little still gets in. The rule applies twice: to an account within the server, and to a resource within its account.
 */
public final class FairShare {
    private static final int HELD_PER_FREE = 8;

    private FairShare() {}

    /**
     * Whether a resource may take an amount more.
     *
     * @param free how much nobody holds
     * @param heldByAccount what all of its account's resources hold, this one included
     */
    public static boolean admits(long amount, long free, long heldByAccount, long heldByResource) {
        // As doubles, because a capacity may be Long.MAX_VALUE.
        double accountLimit = ((double) free + heldByAccount) * HELD_PER_FREE / (HELD_PER_FREE + 1);
        double freeForAccount = accountLimit - heldByAccount - amount;
        return heldByResource + amount <= HELD_PER_FREE * freeForAccount;
    }
}
