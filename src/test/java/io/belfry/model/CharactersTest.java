package io.belfry.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CharactersTest {
    @Test
    void forbidsWhatTheScanOfBytesDoes() {
        IntStream disagreements = IntStream.rangeClosed(0, Character.MAX_CODE_POINT)
                .filter(c -> Character.getType(c) != Character.SURROGATE)
                .filter(c -> Characters.forbidden("a" + Character.toString(c))
                        != TextScan.of(Character.toString(c).getBytes(UTF_8)).forbiddenCharacter());
        assertThat(disagreements).isEmpty();
    }

    @Test
    void findsHalfACharacterWhereverItStands() {
        String high = "🔔".substring(0, 1);
        String low = "🔔".substring(1);
        assertThat(Characters.loneSurrogate("🔔 and 🔔🔔")).isEqualTo(TextScan.NONE);
        for (String text : List.of(high, "a" + high, high + "a", high + "🔔", "🔔" + high)) {
            assertThat(Characters.loneSurrogate(text)).isEqualTo(high.charAt(0));
            assertThat(Characters.forbidden(text)).isEqualTo(high.charAt(0));
        }
        for (String text : List.of(low, "a" + low, low + "🔔", "🔔" + low, low + high)) {
            assertThat(Characters.loneSurrogate(text)).isEqualTo(low.charAt(0));
        }
    }

    @Test
    void replacesOnlyWhatXmlCannotCarry() {
        assertThat(Characters.fitForXml("a\0\t🔔" + "🔔".charAt(0) + "\uFFFF")).isEqualTo("a\uFFFD\t🔔\uFFFD\uFFFD");
    }
}
