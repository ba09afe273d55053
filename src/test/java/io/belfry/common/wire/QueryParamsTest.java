package io.belfry.common.wire;

import static io.belfry.common.wire.WireFixtures.ENTRIES;
import static io.belfry.common.wire.WireFixtures.FLAT_MAP;
import static io.belfry.common.wire.WireFixtures.NAMES;
import static io.belfry.common.wire.WireFixtures.NESTED_MAP;
import static io.belfry.common.wire.WireFixtures.TAGS;
import static io.belfry.common.wire.WireFixtures.assertRefused;
import static io.belfry.model.ErrorCode.INVALID_PARAMETER_VALUE;
import static io.belfry.model.ErrorCode.MALFORMED_INPUT;
import static io.belfry.model.ErrorCode.MALFORMED_QUERY_STRING;
import static io.belfry.model.ErrorCode.MISSING_PARAMETER;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import java.net.URLEncoder;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QueryParamsTest {
    private static Params read(String form) {
        return QueryCodec.read(null, form.getBytes(UTF_8));
    }

    @Test
    void parametersComeFromTheUrlAndTheBody() {
        String rawUtf8 = new String("é".getBytes(UTF_8), ISO_8859_1);
        Params params = QueryCodec.read("A=1+%2b+2&&Same=x&Raw=" + rawUtf8, "B=a=b&Bare&Same=x&%43=語&".getBytes(UTF_8));
        assertThat(params.text("A")).isEqualTo("1 + 2");
        assertThat(params.text("Raw")).isEqualTo("é");
        assertThat(params.text("B")).isEqualTo("a=b");
        assertThat(params.text("Bare")).isEmpty();
        assertThat(params.text("Same")).isEqualTo("x");
        assertThat(params.text("C")).isEqualTo("語");
        assertThat(params.text("D")).isNull();
    }

    @Test
    void anyEncodedTextReadsBack() {
        SplittableRandom random = new SplittableRandom(3);
        for (int round = 0; round < 100; round++) {
            String text = WireFixtures.awkwardText(random);
            assertThat(read("Body=" + URLEncoder.encode(text, UTF_8) + "&B=1").text("Body"))
                    .isEqualTo(text);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "=%",
                "=%4",
                "=%4&B=1",
                "=%zz",
                "=%+1",
                "=%é",
                "=%ff",
                "=%C3",
                "=%C0%80",
                "=%ED%A0%80",
                "=%F4%90%80%80",
                "=%EF%BF%BD%ff",
                "=%F0%9F%98",
                "%=1",
                "%ff=1",
                "=1&Body=2"
            })
    void textThatCannotBeReadExactlyIsRefusedByName(String rest) {
        assertRefused(() -> read("A=1&Body" + rest), MALFORMED_QUERY_STRING, "parameter Body");
    }

    @ParameterizedTest
    @CsvSource({
        "AttributeName.10=c&AttributeName.2=b&AttributeName.1=a, abc",
        "AttributeName.99999999999999999999999=c&AttributeName.0=a&AttributeName.2147483647=b, abc",
        "AttributeName.010=b&AttributeName.9=a&AttributeName.11=c, abc",
        "AttributeName=a, a",
        "AttributeName.1=b&AttributeName=a, ab"
    })
    void listItemsAreOrderedByNumber(String form, String letters) {
        assertThat(read(form).texts(NAMES)).containsExactly(letters.split("", letters.length()));
    }

    @Test
    void emptyValueIsAnEmptyCollection() {
        Params params = read("AttributeName=&Tags=&Attribute=&Settings=");
        assertThat(params.texts(NAMES)).isEmpty();
        assertThat(params.structs(TAGS)).isEmpty();
        assertThat(params.textMap(FLAT_MAP)).isEmpty();
        assertThat(params.structMap(NESTED_MAP)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Attribute.2.Name=b&Attribute.1.Value=1&Attribute.1.Name=a",
                "Attribute.Name=a&Attribute.Value=1&Attribute.1.Name=b"
            })
    void flatMapIsNumberedOrNot(String form) {
        assertThat(read(form).textMap(FLAT_MAP)).containsExactly(entry("a", "1"), entry("b", ""));
    }

    @ParameterizedTest
    @ValueSource(strings = {"entry", "member"})
    void nestedMapTakesEitherWord(String word) {
        Params params = read("Settings.*.1.key=a&Settings.*.1.value=1".replace("*", word));
        assertThat(params.textMap(NESTED_MAP)).containsExactly(entry("a", "1"));
    }

    @Test
    void structuresNest() {
        Params params = read("Tags.member.1.Key=k&Entry.1.Attribute.1.Name=a&Entry.1.Attribute.1.Value.Blob=AP8Q"
                + "&Entry.1.Attribute.2.Name=bare");
        assertThat(params.structs(TAGS).get(0).text("Key")).isEqualTo("k");
        var attributes = params.structs(ENTRIES).get(0).structMap(FLAT_MAP);
        assertThat(attributes.get("a").blob("Blob")).containsExactly(0, 0xff, 0x10);
        assertThat(attributes.get("bare").blob("Blob")).isNull();
    }

    @Test
    void misspelledCollectionIsRefusedRatherThanIgnored() {
        assertRefused(() -> read("Attribute.3.Value=1").textMap(FLAT_MAP), MISSING_PARAMETER, "Attribute.3.Name");
        assertRefused(() -> read("Tags.1.Key=k").structs(TAGS), INVALID_PARAMETER_VALUE, "Tags.member.N");
        assertRefused(() -> read("Settings=x").textMap(NESTED_MAP), INVALID_PARAMETER_VALUE, "Settings.entry.N");
        assertRefused(() -> read("AttributeName.-1=x").texts(NAMES), INVALID_PARAMETER_VALUE, "AttributeName");
        assertRefused(() -> read("Entry.1=x").structs(ENTRIES), INVALID_PARAMETER_VALUE, "Entry.1");
    }

    @Test
    void floodsAndDeepNamesAreRefused() {
        String manyNodes = IntStream.range(0, WireLimits.MAX_PARAMETERS / 2)
                .mapToObj(n -> n + ".a.b=")
                .collect(joining("&"));
        assertRefused(() -> read(manyNodes), MALFORMED_INPUT, "more than");
        assertRefused(() -> read("a&".repeat(WireLimits.MAX_PARAMETERS + 1)), MALFORMED_INPUT, "more than");
        assertRefused(() -> read("a.".repeat(WireLimits.MAX_NAME_DEPTH) + "a=1"), MALFORMED_QUERY_STRING, "parts");
        assertRefused(() -> read("a".repeat(100_000) + "=1"), MALFORMED_QUERY_STRING, "has a name of more than");
    }
}
