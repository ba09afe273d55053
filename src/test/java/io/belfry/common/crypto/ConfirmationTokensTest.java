package io.belfry.common.crypto;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class ConfirmationTokensTest {
    private static final long ISSUED = 1_900_000_000_000L;
    private static final UUID ID = new UUID(-7, 7);

    private final byte[] key = Primitives.randomKey();
    private final String token = new ConfirmationTokens(key).issue(ID, ISSUED);
    private final ConfirmationTokens tokens = new ConfirmationTokens(key);

    @Test
    void aTokenLastsTwoDays() {
        long last = ISSUED + Duration.ofDays(2).toMillis();
        assertThat(tokens.subscriptionOf(token, last)).isEqualTo(ID);
        assertThat(tokens.subscriptionOf(token, last + 1)).isNull();
    }

    @Test
    void aChangedOrForeignTokenConfirmsNothing() {
        for (int i = 0; i < token.length(); i++) {
            String changed = token.substring(0, i) + (token.charAt(i) == '0' ? '1' : '0') + token.substring(i + 1);
            assertThat(tokens.subscriptionOf(changed, ISSUED)).isNull();
            assertThat(tokens.subscriptionOf(token.substring(0, i), ISSUED)).isNull();
        }
        assertThat(new ConfirmationTokens(Primitives.randomKey()).subscriptionOf(token, ISSUED))
                .isNull();
    }
}
