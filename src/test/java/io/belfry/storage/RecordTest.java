package io.belfry.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.model.Arn;
import io.belfry.model.DeliveryForm;
import io.belfry.model.Protocol;
import java.nio.BufferUnderflowException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RecordTest {
    @ParameterizedTest
    @CsvSource({
        "0, 1",
        "127, 1",
        "128, 2",
        "16383, 2",
        "16384, 3",
        "9223372036854775807, 9",
        "-1, 10",
        "-9223372036854775808, 10"
    })
    void aNumberComesBackAndSmallOnesAreShort(long number, int bytes) {
        byte[] record = new RecordWriter(0).number(number).toBytes();
        assertThat(record).hasSize(bytes);
        assertThat(new RecordReader(record).number()).isEqualTo(number);
    }

    @Test
    void fieldsComeBackInOrder() {
        UUID id = new UUID(-1, 2);
        Arn arn = Arn.parse("arn:aws:sqs:us-east-1:000000000000:queue");
        DeliveryForm form = new DeliveryForm(DeliveryForm.Style.ENVELOPE, Protocol.HTTPS, id, 7, true);
        String text = "žluť 🔔\0".repeat(100);
        RecordReader in = new RecordReader(new RecordWriter(1)
                .uuid(id)
                .text(text)
                .optionalText(null)
                .optionalText("")
                .optionalArn(arn)
                .optionalArn(null)
                .textMap(Map.of("a", "b"))
                .form(form)
                .form(DeliveryForm.DIRECT)
                .toBytes());

        assertThat(Arrays.<Object>asList(
                        in.uuid(),
                        in.text(),
                        in.optionalText(),
                        in.optionalText(),
                        in.optionalArn(),
                        in.optionalArn(),
                        in.textMap(),
                        in.form(),
                        in.form()))
                .containsExactly(id, text, null, "", arn, null, Map.of("a", "b"), form, DeliveryForm.DIRECT);
    }

    @Test
    void anAbsentFieldTakesNoBytes() {
        byte[] record = new RecordWriter()
                .number(7)
                .added(Field.SEALED_REASON, null, RecordWriter::text)
                .toBytes();

        assertThat(record).containsExactly(7);
    }

    /** The ids start with the mark of a field, and follow a structure that has none as well as one that has. */
    @Test
    void eachOfSeveralNestedStructuresKeepsItsOwnAddedFields() {
        UUID likeAField = new UUID(0x8000_0201_0000_0000L, 0);
        for (int present = 0; present < 64; present++) {
            RecordWriter out = new RecordWriter(0).number(300);
            List<@Nullable Object> written = new ArrayList<>();
            for (int item = 0; item < 3; item++) {
                String reason = ((present >> (2 * item)) & 1) == 0 ? null : "x".repeat(100 * item);
                Long id = ((present >> (2 * item)) & 2) == 0 ? null : Long.valueOf(item);
                out.uuid(likeAField)
                        .text("item " + item)
                        .added(Field.SEALED_REASON, reason, RecordWriter::text)
                        .added(Field.SEALED_DEDUPLICATION_ID, id, RecordWriter::number);
                Collections.addAll(written, likeAField, "item " + item, reason, id);
            }

            RecordReader in = new RecordReader(out.toBytes());
            assertThat(in.number()).isEqualTo(300);
            List<@Nullable Object> read = new ArrayList<>();
            for (int item = 0; item < 3; item++) {
                Collections.addAll(
                        read,
                        in.uuid(),
                        in.text(),
                        in.added(Field.SEALED_REASON, RecordReader::text),
                        in.added(Field.SEALED_DEDUPLICATION_ID, RecordReader::number));
            }
            assertThat(read).isEqualTo(written);
            assertThat(in.hasMore()).isFalse();
        }
    }

    @Test
    void anUnknownFieldOrCodeIsAClearError() {
        assertThatThrownBy(new RecordReader(new byte[] {(byte) 0x80, 0, 127, 1, 9, 7})::number)
                .isInstanceOf(StoreException.class)
                .hasMessageContainingAll("field 127,", "newer release");
        assertThatThrownBy(new RecordReader(new byte[] {99})::protocol)
                .isInstanceOf(StoreException.class)
                .hasMessageContainingAll("code 99 for Protocol", "newer release");
    }

    @Test
    void aConstantIsFoundByItsCodeWhereverItStands() {
        Protocol[] reordered = {Protocol.HTTPS, Protocol.SQS, Protocol.HTTP};
        for (Protocol protocol : reordered) {
            assertThat(new RecordReader(new RecordWriter().choice(protocol).toBytes()).choice(reordered))
                    .isEqualTo(protocol);
        }
    }

    @Test
    void aFieldThatIsNewerThanTheWritableFormatIsRefused() {
        WritableFormat format = new WritableFormat();
        Runnable write = () -> new RecordWriter().number(1).added(Field.SEALED_REASON, "why", RecordWriter::text);
        format.enforceDuring(write);

        format.set(1);
        assertThat(format.allows(Field.SEALED_REASON)).isFalse();
        assertThatThrownBy(() -> format.enforceDuring(write))
                .hasMessage("SEALED_REASON needs format version 2, and only version 1 may be written");
        write.run();
    }

    @Test
    void aRecordThatEndsEarlyThrows() {
        byte[] whole = new RecordWriter().text("x".repeat(200)).toBytes();
        for (int length = 0; length < whole.length; length++) {
            assertThatThrownBy(new RecordReader(Arrays.copyOf(whole, length))::text)
                    .isInstanceOfAny(BufferUnderflowException.class, IllegalArgumentException.class);
        }
    }
}
