package io.belfry.policy.access;

import io.belfry.model.Arn;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Text with the wildcards {@code *} and {@code ?}. Matching neither recurses nor allocates. */
final class Glob {
    enum Syntax {
        EXACT(false, false),
        EXACT_IGNORING_CASE(false, true),
        WILDCARDS(true, false),
        WILDCARDS_IGNORING_CASE(true, true),
        /** Each of an ARN's six parts is matched by itself, so only in the last does a wildcard cover a colon. */
        ARN(true, false);

        private final boolean wildcards;
        private final boolean ignoresCase;

        Syntax(boolean wildcards, boolean ignoresCase) {
            this.wildcards = wildcards;
            this.ignoresCase = ignoresCase;
        }
    }

    static final class Builder {
        private final Syntax syntax;
        private final IntStream.Builder tokens = IntStream.builder();

        Builder(Syntax syntax) {
            this.syntax = syntax;
        }

        void addPattern(String text) {
            text.codePoints().forEach(c -> tokens.add(syntax.wildcards ? tokenOf(c) : c));
        }

        void addLiteral(String text) {
            text.codePoints().forEach(tokens);
        }

        Glob build() {
            return new Glob(syntax, tokens.build().toArray());
        }

        private static int tokenOf(int codePoint) {
            return switch (codePoint) {
                case '*' -> ANY_RUN;
                case '?' -> ANY_ONE;
                default -> codePoint;
            };
        }
    }

    private static final int ANY_RUN = -1;
    private static final int ANY_ONE = -2;

    private static final int[] NO_TOKENS = {};

    /** Code points, and the two wildcards. A literal needs none. */
    private final int[] tokens;

    private final @Nullable String literal;
    private final boolean ignoresCase;

    /** Wildcards before this token do not cover a colon. */
    private final int lastPartStart;

    private Glob(Syntax syntax, int[] tokens) {
        literal = Arrays.stream(tokens).allMatch(token -> token >= 0) ? new String(tokens, 0, tokens.length) : null;
        this.tokens = literal == null ? tokens : NO_TOKENS;
        ignoresCase = syntax.ignoresCase;
        lastPartStart = syntax != Syntax.ARN
                ? 0
                : IntStream.range(0, tokens.length)
                        .filter(i -> tokens[i] == ':')
                        .limit(Arn.PARTS - 1)
                        .max()
                        .orElse(0);
    }

    boolean matches(String text) {
        if (literal == null) {
            return matchesWildcards(text);
        }
        return ignoresCase ? literal.equalsIgnoreCase(text) : literal.equals(text);
    }

    /** Backtracks only to the latest {@code *}, since that can cover whatever an earlier one could. */
    private boolean matchesWildcards(String text) {
        int token = 0;
        int at = 0;
        int run = -1;
        int runEnd = 0;
        while (at < text.length()) {
            int c = text.codePointAt(at);
            if (token < tokens.length && tokens[token] == ANY_RUN) {
                if (token == tokens.length - 1 && token >= lastPartStart) {
                    return true;
                }
                run = token++;
                runEnd = at;
            } else if (token < tokens.length && covers(token, c)) {
                token++;
                at += Character.charCount(c);
            } else if (run >= 0 && covers(run, text.codePointAt(runEnd))) {
                runEnd = text.offsetByCodePoints(runEnd, 1);
                at = runEnd;
                token = run + 1;
            } else {
                return false;
            }
        }
        while (token < tokens.length && tokens[token] == ANY_RUN) {
            token++;
        }
        return token == tokens.length;
    }

    private boolean covers(int token, int c) {
        int expected = tokens[token];
        if (expected < 0) {
            return c != ':' || token >= lastPartStart;
        }
        return expected == c || (ignoresCase && Character.toLowerCase(expected) == Character.toLowerCase(c));
    }
}
