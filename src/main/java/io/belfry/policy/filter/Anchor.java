package io.belfry.policy.filter;

/** Where a pattern must lie in a text: at its start, at its end, or covering all of it. */
enum Anchor {
    START,
    END,
    BOTH;

    /** Where a part of that length begins; negative if it cannot fit. */
    int start(String text, int length) {
        int spare = text.length() - length;
        return switch (this) {
            case START -> spare >= 0 ? 0 : -1;
            case END -> spare;
            case BOTH -> spare == 0 ? 0 : -1;
        };
    }
}
