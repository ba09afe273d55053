package io.belfry.server.eventsource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.model.InvalidDocumentException;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BatchFailuresTest {
    private static final Set<String> BATCH = Set.of("a", "b");

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "null",
                "{}",
                "\"ok\"",
                "{\"statusCode\":200}",
                "{\"batchItemFailures\":[]}",
                "{\"batchItemFailures\":null}"
            })
    void aReplyThatListsNothingIsASuccess(String reply) {
        assertThat(BatchFailures.in(reply, BATCH)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"batchItemFailures\":[{\"itemIdentifier\":\"b\"}]}",
                "{\"BatchItemFailures\":[{\"ItemIdentifier\":\"b\"}]}"
            })
    void aListedMessageFailsAlone(String reply) {
        assertThat(BatchFailures.in(reply, BATCH)).containsExactly("b");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "[{\"itemIdentifier\":\"\"}]",
                "[{\"itemIdentifier\":null}]",
                "[{\"itemIdentifier\":\"c\"}]",
                "[{\"id\":\"a\"}]",
                "[\"a\"]",
                "\"a\"",
                "["
            })
    void aDoubtfulReplyFailsTheWholeBatch(String list) {
        assertThatThrownBy(() -> BatchFailures.in("{\"batchItemFailures\":" + list + "}", BATCH))
                .isInstanceOf(InvalidDocumentException.class);
    }
}
