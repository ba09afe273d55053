package io.belfry.common.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.model.ErrorCode;
import java.io.ByteArrayInputStream;
import java.util.SplittableRandom;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QueryOutputTest {
    private static byte[] write(Result result) {
        return QueryCodec.INSTANCE.result(Service.SQS, "Act", result, "id");
    }

    private static void assertDocument(Result result, String resultElement) {
        assertThat(new String(write(result), UTF_8))
                .endsWith("?><ActResponse xmlns=\"http://queue.amazonaws.com/doc/2012-11-05/\">" + resultElement
                        + "<ResponseMetadata><RequestId>id</RequestId></ResponseMetadata></ActResponse>");
    }

    /** As the JDK's parser, which shares no code with the writer, reads it. */
    private static String textOf(String element, byte[] xml) throws Exception {
        return DocumentBuilderFactory.newDefaultInstance()
                .newDocumentBuilder()
                .parse(new ByteArrayInputStream(xml))
                .getElementsByTagName(element)
                .item(0)
                .getTextContent();
    }

    @Test
    void collectionsAreFlatOrNestedAsTheirFieldSays() {
        assertDocument(
                WireFixtures.EVERY_KIND,
                "<ActResult><Text>a</Text><Blob>+/8A</Blob><Number>1099511627776</Number><Flag>true</Flag>"
                        + "<AttributeName>x</AttributeName><AttributeName>y</AttributeName>"
                        + "<Tags><member><Key>k</Key></member></Tags>"
                        + "<Settings><entry><key>s</key><value>1</value></entry></Settings>"
                        + "<Attribute><Name>m</Name><Value><DataType>String</DataType></Value></Attribute></ActResult>");
        assertDocument(WireFixtures.EMPTY_COLLECTIONS, "<ActResult><Tags/><Settings/></ActResult>");
    }

    @Test
    void onlyAnActionWithoutOutputHasNoResultElement() {
        assertDocument(Result.NONE, "");
        assertDocument(Result.EMPTY, "<ActResult/>");
    }

    @Test
    void markupAndCarriageReturnsSurviveAParser() throws Exception {
        SplittableRandom random = new SplittableRandom(4);
        for (int round = 0; round < 100; round++) {
            String text = WireFixtures.awkwardText(random);
            assertThat(textOf("Body", write(out -> out.body("Body", WireFixtures.message(text)))))
                    .isEqualTo(text);
        }
    }

    @Test
    void charactersThatXmlCannotHoldAreReplaced() throws Exception {
        String message = "\udc00 \0 \u001f \ufffe \uffff \ud800😀\udc00 \ud800";
        byte[] xml = QueryCodec.INSTANCE.error(Service.SNS, ErrorCode.NOT_FOUND.with(message), "id");
        assertThat(textOf("Message", xml)).isEqualTo("? ? ? ? ? ?😀? ?".replace('?', '\uFFFD'));
    }

    @ParameterizedTest
    @CsvSource({"NOT_FOUND, Sender, NotFound", "INTERNAL_FAILURE, Receiver, InternalFailure"})
    void errorSaysWhoseFaultItIs(ErrorCode error, String type, String code) {
        assertThat(new String(QueryCodec.INSTANCE.error(Service.SNS, error.with("why"), "id"), UTF_8))
                .endsWith("?><ErrorResponse xmlns=\"http://sns.amazonaws.com/doc/2010-03-31/\"><Error><Type>" + type
                        + "</Type><Code>" + code + "</Code><Message>why</Message></Error>"
                        + "<RequestId>id</RequestId></ErrorResponse>");
    }
}
