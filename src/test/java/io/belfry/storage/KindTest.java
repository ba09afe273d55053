package io.belfry.storage;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KindTest {
    @ParameterizedTest
    @ValueSource(ints = {0, 127, 128, 255})
    void aKeyOfNoKnownKindIsAClearError(int tag) {
        assertThatThrownBy(() -> Kind.of(new byte[] {(byte) tag, 1}))
                .isInstanceOf(StoreException.class)
                .hasMessageContaining("record kind " + tag + ",")
                .hasMessageContaining("newer release");
    }
}
