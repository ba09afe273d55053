package io.belfry.policy.filter;

import java.util.List;

/**
 * Computes the score by which SNS limits wildcards. A policy key scores the sum of its patterns' points, times the
 * number of patterns that have points.
 */
final class WildcardPoints {
    private static final int PER_STAR_AMONG_SEVERAL = 3;

    private WildcardPoints() {}

    static long ofKey(List<MatchRule> rules) {
        if (rules.stream().allMatch(rule -> ofStars(rule) == 0)) {
            return 0;
        }
        long sum = rules.stream().mapToLong(WildcardPoints::ofPattern).sum();
        return sum * rules.stream().filter(rule -> ofPattern(rule) > 0).count();
    }

    private static long ofPattern(MatchRule rule) {
        return ofStars(rule) + (rule instanceof MatchRule.AnythingBut ? 1 : 0);
    }

    private static long ofStars(MatchRule rule) {
        if (rule instanceof MatchRule.AnythingBut negation) {
            return negation.excluded().stream()
                    .mapToLong(WildcardPoints::ofStars)
                    .sum();
        }
        if (rule instanceof Wildcard wildcard) {
            return wildcard.stars() == 1 ? 1 : (long) wildcard.stars() * PER_STAR_AMONG_SEVERAL;
        }
        return 0;
    }
}
