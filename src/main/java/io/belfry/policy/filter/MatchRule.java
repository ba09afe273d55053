package io.belfry.policy.filter;

import java.util.List;
import java.util.Set;

/** One entry in the list that a filter policy gives for a policy key. */
interface MatchRule {
    boolean accepts(JsonScalar value);

    /** The terms to index this rule under. Every value that it accepts has at least one of them. */
    default List<Term> terms() {
        return List.of(Term.PRESENT);
    }

    record Exact(JsonScalar expected) implements MatchRule {
        @Override
        public boolean accepts(JsonScalar value) {
            return expected.equals(value);
        }

        @Override
        public List<Term> terms() {
            return List.of(new Term(Tokenizer.Whole.INSTANCE, expected));
        }
    }

    record OneOf(Set<JsonScalar> values) implements MatchRule {
        @Override
        public boolean accepts(JsonScalar value) {
            return values.contains(value);
        }
    }

    /** Prefix, suffix and equals-ignore-case. */
    record Part(Anchor anchor, String part, boolean ignoreCase) implements MatchRule {
        @Override
        public boolean accepts(JsonScalar value) {
            return value instanceof JsonScalar.Text text
                    && text.text()
                            .regionMatches(
                                    ignoreCase, anchor.start(text.text(), part.length()), part, 0, part.length());
        }

        @Override
        public List<Term> terms() {
            Tokenizer.Slice tokenizer = new Tokenizer.Slice(anchor, part.length(), ignoreCase);
            return List.of(new Term(tokenizer, tokenizer.tokenOf(part)));
        }
    }

    /** Both bounds are included. */
    record Range(double lowest, double highest) implements MatchRule {
        @Override
        public boolean accepts(JsonScalar value) {
            return value instanceof JsonScalar.Numeric numeric
                    && numeric.number() >= lowest
                    && numeric.number() <= highest;
        }

        @Override
        public List<Term> terms() {
            // A range overlaps at most two bands that are wider than it. Widths are powers of two, so that ranges share
            // a few tokenizers.
            double width = Math.scalb(1.0, Math.getExponent(highest - lowest) + 1);
            if (Double.isInfinite(width)) {
                return MatchRule.super.terms();
            }
            Tokenizer.Band tokenizer = new Tokenizer.Band(width);
            return List.of(
                    new Term(tokenizer, tokenizer.tokenOf(lowest)), new Term(tokenizer, tokenizer.tokenOf(highest)));
        }
    }

    record Cidr(Tokenizer.Network tokenizer, JsonScalar network) implements MatchRule {
        @Override
        public boolean accepts(JsonScalar value) {
            return network.equals(tokenizer.token(value));
        }

        @Override
        public List<Term> terms() {
            return List.of(new Term(tokenizer, network));
        }
    }

    record AnythingBut(List<MatchRule> excluded) implements MatchRule {
        @Override
        public boolean accepts(JsonScalar value) {
            return !anyAccepts(excluded, value);
        }
    }

    /** SNS documents that a policy key exists only if its value is neither null nor empty. */
    record Exists() implements MatchRule {
        @Override
        public boolean accepts(JsonScalar value) {
            return value instanceof JsonScalar.Text text ? !text.text().isEmpty() : value != JsonScalar.Literal.NULL;
        }
    }

    /** Accepts no value. {@link FilterCondition} handles the case where the message has none. */
    record Absent() implements MatchRule {
        @Override
        public boolean accepts(JsonScalar value) {
            return false;
        }
    }

    static boolean anyAccepts(List<MatchRule> rules, JsonScalar value) {
        for (int i = 0; i < rules.size(); i++) {
            if (rules.get(i).accepts(value)) {
                return true;
            }
        }
        return false;
    }
}
