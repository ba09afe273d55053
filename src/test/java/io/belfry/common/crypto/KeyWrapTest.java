package io.belfry.common.crypto;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.model.Content;
import io.belfry.storage.Body;
import io.belfry.storage.LockedBody;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class KeyWrapTest {
    private final byte[] dataKey = Primitives.randomKey();
    private final KeyWrap inner = new KeyWrap(1, Primitives.randomKey());
    private final KeyWrap outer = new KeyWrap(70_000, Primitives.randomKey());

    @Test
    void aNestedLockNeedsEachSecretOnce() {
        byte[] lock = outer.nest(inner.wrap(dataKey));

        assertThat(KeyWrap.idsIn(lock)).containsExactly(70_000, 1);
        assertThat(inner.unwrap(outer.unwrap(lock))).isEqualTo(dataKey);
        assertThat(Arrays.copyOf(outer.unwrap(lock), dataKey.length)).isNotEqualTo(dataKey);
        assertThat(inner.nest(lock)).isEqualTo(lock);
    }

    @Test
    void aStoredBodyOpensWithItsSecretAndNoOther() {
        byte[] text = "a secret text".getBytes(UTF_8);
        byte[] stored = LockedBody.under(inner, new Content(text, List.of(), "", null, null))
                .sealed();
        LockedBody body = (LockedBody) Body.stored(stored, new Sealer(1, Primitives.randomKey()));

        assertThat(new String(stored, ISO_8859_1)).doesNotContain("secret");
        assertThat(body.openedWith(List.of(inner)).content().text()).isEqualTo(text);
        assertThatThrownBy(body::content).hasMessageContaining("without asking the KMS cipher");
        assertThatThrownBy(() -> body.openedWith(List.of(outer)).content())
                .isInstanceOf(Sealer.BrokenSealException.class);
    }
}
