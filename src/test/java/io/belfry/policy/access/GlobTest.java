package io.belfry.policy.access;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class GlobTest {
    private final SplittableRandom random = new SplittableRandom(7);

    @Test
    void wildcardsAgreeWithARegularExpression() {
        for (int i = 0; i < 20_000; i++) {
            String pattern = word("ab:🔔**?", 6);
            String text = word("ab:🔔", 7);
            assertThat(glob(Glob.Syntax.WILDCARDS, pattern).matches(text))
                    .as("%s on %s", pattern, text)
                    .isEqualTo(text.matches(regex(pattern, ".")));
        }
    }

    @Test
    void arnsAreMatchedPartByPart() {
        for (int i = 0; i < 20_000; i++) {
            String head = "arn:aws:sns:" + word("a**?", 3) + ":" + word("a**?", 3) + ":";
            String tail = word("a:**?", 3);
            String text = "arn:aws:sns:" + word("aa::b", 8);
            assertThat(glob(Glob.Syntax.ARN, head + tail).matches(text))
                    .as("%s%s on %s", head, tail, text)
                    .isEqualTo(text.matches(regex(head, "[^:]") + regex(tail, ".")));
        }
    }

    @Test
    void manyStarsDoNotMultiplyTheWork() {
        assertThat(glob(Glob.Syntax.WILDCARDS, "*a".repeat(5_000) + "b").matches("a".repeat(50_000)))
                .isFalse();
    }

    private static Glob glob(Glob.Syntax syntax, String pattern) {
        Glob.Builder builder = new Glob.Builder(syntax);
        builder.addPattern(pattern);
        return builder.build();
    }

    private static String regex(String pattern, String anyCharacter) {
        return pattern.replace("?", anyCharacter).replace("*", anyCharacter + "*");
    }

    private String word(String alphabet, int maxLength) {
        int[] letters = alphabet.codePoints().toArray();
        int[] word = random.ints(random.nextInt(maxLength + 1), 0, letters.length)
                .map(i -> letters[i])
                .toArray();
        return new String(word, 0, word.length);
    }
}
