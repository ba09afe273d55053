package io.belfry.broker.queue;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.common.crypto.BlockAuthenticator;
import io.belfry.common.crypto.Primitives;
import org.junit.jupiter.api.Test;

class ReceiptTest {
    private static final Receipt RECEIPT = new Receipt(1L << 40, -5, 3);

    private final byte[] key = Primitives.randomKey();
    private final String handle = RECEIPT.toHandle(new BlockAuthenticator(key));
    private final BlockAuthenticator authenticator = new BlockAuthenticator(key);

    @Test
    void aHandleIsSafeInShellsAndUrlsAndOutlivesItsMaker() {
        assertThat(handle).matches("[A-Za-z][\\w-]+");
        assertThat(Receipt.fromHandle(handle, authenticator)).isEqualTo(RECEIPT);
    }

    @Test
    void aChangedOrForeignHandleIsNoReceipt() {
        for (int i = 0; i < handle.length(); i++) {
            String changed = handle.substring(0, i) + (handle.charAt(i) < 'Q' ? 'w' : 'A') + handle.substring(i + 1);
            assertThat(Receipt.fromHandle(changed, authenticator)).isNull();
            assertThat(Receipt.fromHandle(handle.substring(0, i), authenticator))
                    .isNull();
        }
        assertThat(Receipt.fromHandle(handle + "AAAA", authenticator)).isNull();
        assertThat(Receipt.fromHandle("not base64!", authenticator)).isNull();
        assertThat(Receipt.fromHandle(handle, new BlockAuthenticator(Primitives.randomKey())))
                .isNull();
    }
}
