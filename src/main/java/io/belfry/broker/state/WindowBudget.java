package io.belfry.broker.state;

/** Bounds the items that all of a shard's paged ranges hold in memory together. */
final class WindowBudget {
    private static final int TOTAL_ITEMS = 50_000;
    private static final int GENEROUS_WINDOW = 4096;
    /** Enough for a full receive, so a range still works well when others have used up the budget. */
    static final int LEAST_WINDOW = 16;

    private int held;

    int windowSize() {
        return isSpent() ? LEAST_WINDOW : GENEROUS_WINDOW;
    }

    boolean isSpent() {
        return held >= TOTAL_ITEMS;
    }

    void add(int items) {
        held += items;
    }
}
