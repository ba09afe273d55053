package io.belfry.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class JsonTest {
    record Node(String address) {}

    @Test
    void anAnswerMayHaveMembersOfANewerReleaseButARequestMayNot() {
        byte[] json = "{\"address\":\"a\",\"newer\":1}".getBytes(UTF_8);

        assertThat(Json.bindAnswer(json, Node.class)).isEqualTo(new Node("a"));
        assertThatThrownBy(() -> Json.bind(json, Node.class))
                .isInstanceOf(InvalidDocumentException.class)
                .hasMessageContaining("newer");
    }
}
