package io.belfry.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.common.model.Arn;
import io.belfry.common.model.Form;
import io.belfry.common.model.Protocol;
import java.nio.BufferUnderflowException;
import java.util.Arrays;
import java.util.Map;
import java.util.UUID;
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
        Form form = new Form(Form.Style.ENVELOPE, Protocol.HTTPS, id, 7, true);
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
                .form(Form.DIRECT)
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
                .containsExactly(id, text, null, "", arn, null, Map.of("a", "b"), form, Form.DIRECT);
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
