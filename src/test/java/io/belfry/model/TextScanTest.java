package io.belfry.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TextScanTest {
    @Test
    void forbidsExactlyWhatXmlCannotCarry() {
        IntStream forbidden = IntStream.rangeClosed(0, Character.MAX_CODE_POINT)
                .filter(c -> Character.getType(c) != Character.SURROGATE)
                .filter(c -> !scan(Character.toString(c)).fitsQueues());
        IntStream controls = IntStream.range(0, ' ').filter(c -> "\t\n\r".indexOf(c) < 0);
        assertThat(forbidden.toArray())
                .isEqualTo(
                        IntStream.concat(controls, IntStream.of(0xFFFE, 0xFFFF)).toArray());
    }

    @Test
    void namesTheFirstForbiddenCharacter() {
        assertThat(scan("ok\uFFFF\0").forbiddenCharacter()).isEqualTo(0xFFFF);
        assertThat(scan("ok\0\uFFFE").forbiddenCharacter()).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "plain / žluť", "\"quoted\\\"", "a\tb\r\n", "\1\37"})
    void knowsHowMuchTheTextGrowsInJson(String text) {
        int overhead = Json.write(Json.object().put("k", "")).length();
        assertThat(scan(text).jsonEscapeBytes())
                .isEqualTo(Json.write(Json.object().put("k", text)).length() - overhead - text.length());
    }

    private static TextScan scan(String text) {
        return TextScan.of(text.getBytes(UTF_8));
    }
}
