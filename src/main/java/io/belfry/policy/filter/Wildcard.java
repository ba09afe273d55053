package io.belfry.policy.filter;

import static io.belfry.policy.filter.PolicyParser.refusal;

import java.util.ArrayList;
import java.util.List;

/** Text in which a star stands for any run of characters. A backslash escapes a star or a backslash. */
final class Wildcard implements MatchRule {
    private static final int MAX_STARS = 3;

    private final String head;
    private final List<Needle> middle;
    private final String tail;

    private Wildcard(List<String> pieces) {
        head = pieces.get(0);
        middle = pieces.subList(1, pieces.size() - 1).stream().map(Needle::of).toList();
        tail = pieces.get(pieces.size() - 1);
    }

    static MatchRule parse(String pattern) {
        List<String> pieces = new ArrayList<>();
        StringBuilder piece = new StringBuilder();
        for (int i = 0; i < pattern.length(); i++) {
            char c = pattern.charAt(i);
            if (c == '\\') {
                if (!pattern.startsWith("*", i + 1) && !pattern.startsWith("\\", i + 1)) {
                    throw refusal("Invalid escape character at pos " + i);
                }
                piece.append(pattern.charAt(++i));
            } else if (c != '*') {
                piece.append(c);
            } else if (pattern.startsWith("*", i + 1)) {
                throw refusal("Consecutive wildcard characters at pos " + i);
            } else {
                pieces.add(piece.toString());
                piece.setLength(0);
            }
        }
        if (pieces.size() > MAX_STARS) {
            throw refusal("Filter policy is too complex: a pattern can not have more than " + MAX_STARS + " wildcards");
        }
        pieces.add(piece.toString());
        return pieces.size() == 1 ? new Exact(new JsonScalar.Text(pieces.get(0))) : new Wildcard(pieces);
    }

    int stars() {
        return middle.size() + 1;
    }

    @Override
    public boolean accepts(JsonScalar value) {
        if (!(value instanceof JsonScalar.Text wrapped)) {
            return false;
        }
        String text = wrapped.text();
        if (!text.startsWith(head) || !text.endsWith(tail)) {
            return false;
        }
        // The earliest match of each piece leaves the most room for the rest, so no backtracking is needed.
        int position = head.length();
        for (int i = 0; i < middle.size() && position >= 0; i++) {
            position = middle.get(i).endOfFirst(text, position);
        }
        return position >= 0 && position <= text.length() - tail.length();
    }

    @Override
    public List<Term> terms() {
        if (head.isEmpty() && tail.isEmpty()) {
            return MatchRule.super.terms();
        }
        return (head.length() >= tail.length()
                        ? new Part(Anchor.START, head, false)
                        : new Part(Anchor.END, tail, false))
                .terms();
    }

    /**
     * Knuth-Morris-Pratt search, because {@link String#indexOf} can take time in proportion to the product of the two
     * lengths.
     */
    private record Needle(String piece, int[] fallback) {
        static Needle of(String piece) {
            Needle needle = new Needle(piece, new int[piece.length()]);
            for (int i = 1; i < piece.length(); i++) {
                needle.fallback[i] = needle.advance(needle.fallback[i - 1], piece.charAt(i));
            }
            return needle;
        }

        int endOfFirst(String text, int from) {
            int matched = 0;
            for (int i = from; i < text.length(); i++) {
                matched = advance(matched, text.charAt(i));
                if (matched == piece.length()) {
                    return i + 1;
                }
            }
            return -1;
        }

        private int advance(int matched, char next) {
            int length = matched;
            while (length > 0 && piece.charAt(length) != next) {
                length = fallback[length - 1];
            }
            return piece.charAt(length) == next ? length + 1 : 0;
        }
    }
}
