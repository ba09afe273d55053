package io.belfry.common.crypto;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import org.junit.jupiter.api.Test;

class SealerTest {
    private final byte[] key = Primitives.randomKey();
    private final Sealer sealer = new Sealer(1, key);
    private final byte[] plain = "a secret message".getBytes(UTF_8);

    @Test
    void aRecordOpensUnderItsKeyAndIsNeverSealedTheSameTwice() {
        byte[] sealed = sealer.seal(plain);
        assertThat(new Sealer(1, key).open(sealed)).isEqualTo(plain);
        assertThat(new String(sealed, ISO_8859_1)).doesNotContain("secret");
        assertThat(sealed).isNotEqualTo(sealer.seal(plain)).isNotEqualTo(new Sealer(1, key).seal(plain));
        assertThat(sealer.open(sealer.seal(plain, 0))).isEmpty();
    }

    @Test
    void anyChangeOrOtherKeyBreaksTheSeal() {
        byte[] sealed = sealer.seal(plain);
        for (int i = 0; i < sealed.length; i++) {
            byte[] changed = sealed.clone();
            changed[i] ^= 1;
            assertBroken(sealer, changed);
            assertBroken(sealer, Arrays.copyOf(sealed, i));
        }
        assertBroken(new Sealer(1, Primitives.randomKey()), sealed);
        assertThat(sealer.open(sealed)).isEqualTo(plain);
    }

    private static void assertBroken(Sealer opener, byte[] sealed) {
        assertThatThrownBy(() -> opener.open(sealed)).isInstanceOf(Sealer.BrokenSealException.class);
    }
}
