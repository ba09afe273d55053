package io.belfry.common.wire;

import static io.belfry.common.wire.WireFixtures.ENTRIES;
import static io.belfry.common.wire.WireFixtures.FLAT_MAP;
import static io.belfry.common.wire.WireFixtures.NAMES;
import static io.belfry.common.wire.WireFixtures.assertRefused;
import static io.belfry.model.ErrorCode.INVALID_PARAMETER_VALUE;
import static io.belfry.model.ErrorCode.MALFORMED_INPUT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.entry;

import io.belfry.model.ApiException;
import io.belfry.model.Content;
import io.belfry.model.ErrorCode;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonCodecTest {
    private static Params read(String json) {
        return JsonCodec.read(json.replace('\'', '"').getBytes(UTF_8));
    }

    private static byte[] write(Result result) {
        return JsonCodec.INSTANCE.result(Service.SQS, "Act", result, "id");
    }

    private static String written(Result result) {
        return new String(write(result), UTF_8).replace('"', '\'');
    }

    @Test
    void singleValuesReadWhetherQuotedOrNot() {
        Params params = read("{'A':5,'B':'-7','C':true,'D':'False','E':1.50,'F':'+/8A'}");
        assertThat(params.integer("A")).isEqualTo(5);
        assertThat(params.integer("B")).isEqualTo(-7);
        assertThat(params.flag("C")).isTrue();
        assertThat(params.flag("D")).isFalse();
        assertThat(params.text("C")).isEqualTo("true");
        assertThat(params.text("E")).isEqualTo("1.50");
        assertThat(params.blob("F")).containsExactly(0xfb, 0xff, 0);
    }

    @Test
    void collectionsKeepTheirOrder() {
        Params params = read("{'AttributeNames':['b',null,'a'],'Entries':[{'Attributes':{'z':{'T':'1'},'a.b':{}}}],"
                + "'Attributes':{'y':'1','x':2}}");
        assertThat(params.texts(NAMES)).containsExactly("b", "a");
        assertThat(params.textMap(FLAT_MAP)).containsExactly(entry("y", "1"), entry("x", "2"));
        var attributes = params.structs(ENTRIES).get(0).structMap(FLAT_MAP);
        assertThat(attributes.keySet()).containsExactly("z", "a.b");
        assertThat(attributes.get("z").text("T")).isEqualTo("1");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                " \n",
                "{}",
                "{'A':null,'AttributeNames':null,'Attributes':null}",
                "{'AttributeNames':{},'Attributes':[]}"
            })
    void nothingReadsAsAbsent(String json) {
        Params params = read(json);
        assertThat(params.text("A")).isNull();
        assertThat(params.integer("A")).isNull();
        assertThat(params.flag("A")).isNull();
        assertThat(params.blob("A")).isNull();
        assertThat(params.texts(NAMES)).isEmpty();
        assertThat(params.textMap(FLAT_MAP)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"1.5", "2147483648", "-2147483649", "1e999999999", "''", "'five'", "'٥'", "true", "[1]", "{}"})
    void otherThanAnIntIsRefusedByItsFullName(String value) {
        Params entry = read("{'Entries':[{},{'Delay':" + value + "}]}")
                .structs(ENTRIES)
                .get(1);
        assertRefused(() -> entry.integer("Delay"), INVALID_PARAMETER_VALUE, "parameter Entries.2.Delay ");
    }

    @Test
    void wrongTypesAreRefusedByName() {
        Params params =
                read("{'A':'" + "?".repeat(5000) + "','AttributeNames':'All','Entries':['x'],'Attributes':['y']}");
        assertRefused(() -> params.flag("A"), INVALID_PARAMETER_VALUE, "A is invalid. Reason: Must be true or false");
        assertRefused(() -> params.blob("A"), INVALID_PARAMETER_VALUE, "A is invalid. Reason: Must be Base64");
        assertRefused(() -> params.texts(NAMES), INVALID_PARAMETER_VALUE, "AttributeNames");
        assertRefused(() -> params.structs(ENTRIES), INVALID_PARAMETER_VALUE, "Entries.1");
        assertRefused(() -> params.textMap(FLAT_MAP), INVALID_PARAMETER_VALUE, "Attributes");
    }

    @ParameterizedTest
    @ValueSource(strings = {"{", "{'A':", "{'A':[1", "{'A':'x", "{'A':1,}", "[]", "null", "{}{}", "{} x", "\0\0{\0"})
    void malformedBodyIsRefused(String json) {
        assertRefused(() -> read(json), MALFORMED_INPUT, "not a valid JSON object");
    }

    @Test
    void floodsAndDeepNestingAreRefused() {
        assertRefused(() -> read("{'A':" + "[".repeat(100_000)), MALFORMED_INPUT, "nesting depth");
        assertRefused(
                () -> read("{'A':[" + "0,".repeat(WireLimits.MAX_PARAMETERS) + "0]}"), MALFORMED_INPUT, "more than");
    }

    @Test
    void damagedBodyIsReadOrRefusedButNeverAFault() {
        SplittableRandom random = new SplittableRandom(1);
        for (int round = 0; round < 5000; round++) {
            byte[] body = write(WireFixtures.EVERY_KIND);
            body[random.nextInt(body.length)] = (byte) random.nextInt(256);
            try {
                assertThat(JsonCodec.read(body).texts(NAMES)).hasSizeLessThan(3);
            } catch (ApiException e) {
                assertThat(e.code()).isIn(MALFORMED_INPUT, INVALID_PARAMETER_VALUE);
            }
        }
    }

    @Test
    void resultIsOneObject() {
        assertThat(written(WireFixtures.EVERY_KIND))
                .isEqualTo("{'Text':'a','Blob':'+/8A','Number':1099511627776,'Flag':true,'AttributeNames':['x','y'],"
                        + "'Tags':[{'Key':'k'}],'Settings':{'s':'1'},'Attributes':{'m':{'DataType':'String'}}}");
        assertThat(written(WireFixtures.EMPTY_COLLECTIONS)).isEqualTo("{'AttributeNames':[],'Tags':[],'Settings':{}}");
        assertThat(written(Result.NONE)).isEqualTo("{}");
    }

    @Test
    void anyTextSurvivesWritingAndReading() {
        SplittableRandom random = new SplittableRandom(2);
        for (int round = 0; round < 100; round++) {
            String text = WireFixtures.awkwardText(random);
            Params params = JsonCodec.read(write(out -> {
                out.text("Text", text);
                out.body("Bytes", WireFixtures.message(text));
                Content scanned = WireFixtures.message(text);
                scanned.scan();
                out.body("Scanned", scanned);
            }));
            assertThat(params.text("Text")).isEqualTo(text);
            assertThat(params.text("Bytes")).isEqualTo(text);
            assertThat(params.text("Scanned")).isEqualTo(text);
        }
    }

    @Test
    void failedResultLeavesNothingInTheNext() {
        assertThatIllegalStateException()
                .isThrownBy(() -> write(out -> {
                    out.text("Secret", "x".repeat(50_000));
                    throw new IllegalStateException();
                }));
        assertThat(written(Result.EMPTY)).isEqualTo("{}");
    }

    @Test
    void errorNamesItsShapeWhateverItsMessageHolds() {
        ApiException error = ErrorCode.QUEUE_DOES_NOT_EXIST.with("no \ud800 \0");
        Params body = JsonCodec.read(JsonCodec.INSTANCE.error(Service.SQS, error, "id"));
        assertThat(body.text("__type")).isEqualTo("com.amazonaws.sqs#QueueDoesNotExist");
        assertThat(body.text("message")).isEqualTo(error.getMessage());
    }
}
