package io.belfry.common.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.belfry.model.ApiException;
import io.belfry.model.Content;
import io.belfry.model.ErrorCode;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

final class WireFixtures {
    static final ListField NAMES = ListField.flat("AttributeNames", "AttributeName");
    static final ListField ENTRIES = ListField.flat("Entries", "Entry");
    static final ListField TAGS = ListField.nested("Tags");
    static final MapField FLAT_MAP = MapField.flat("Attributes", "Attribute", "Name", "Value");
    static final MapField NESTED_MAP = MapField.nested("Settings", "key", "value");

    static final Result EVERY_KIND = out -> {
        out.text("Text", "a");
        out.text("Absent", null);
        out.blob("Blob", new byte[] {-5, -1, 0});
        out.number("Number", 1L << 40);
        out.flag("Flag", true);
        out.texts(NAMES, List.of("x", "y"));
        out.structs(TAGS, List.of("k"), (tag, key) -> tag.text("Key", key));
        out.textMap(NESTED_MAP, Map.of("s", "1"));
        out.structMap(FLAT_MAP, Map.of("m", "String"), (value, type) -> value.text("DataType", type));
    };

    static final Result EMPTY_COLLECTIONS = out -> {
        out.texts(NAMES, List.of());
        out.texts(TAGS, List.of());
        out.textMap(NESTED_MAP, Map.of());
    };

    private static final List<String> PIECES = List.of(
            "a", "bell", " ", "+", "%", "&", "=", "\"", "\\", "<", ">", "]]>", "\r", "\n", "\t", "é", "\u0085", "語",
            "\uFFFD", "😀", "𠀋");

    private WireFixtures() {}

    /** Long enough, at times, to put each kind of character across the edge of a library's buffer. */
    static String awkwardText(SplittableRandom random) {
        StringBuilder text = new StringBuilder();
        for (int left = random.nextInt(1 << random.nextInt(17)); left > 0; left--) {
            text.append(PIECES.get(random.nextInt(PIECES.size())));
        }
        return text.toString();
    }

    static void assertRefused(ThrowingCallable call, ErrorCode code, String cause) {
        assertThatExceptionOfType(ApiException.class)
                .isThrownBy(call)
                .withMessageContaining(cause)
                .satisfies(e -> assertThat(e.code()).isEqualTo(code))
                .satisfies(e -> assertThat(e.getMessage()).hasSizeLessThan(1000));
    }

    static Content message(String text) {
        return new Content(text.getBytes(UTF_8), List.of(), "sender", null, null);
    }
}
