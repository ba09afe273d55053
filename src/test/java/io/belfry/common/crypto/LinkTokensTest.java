package io.belfry.common.crypto;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class LinkTokensTest {
    private static final long ISSUED = 1_900_000_000_000L;
    private static final UUID ID = new UUID(-7, 7);

    private final byte[] key = Primitives.randomKey();
    private final String token = new LinkTokens(key).issue(ID, ISSUED);
    private final LinkTokens tokens = new LinkTokens(key);

    @Test
    void aTokenLastsTwoDays() {
        long last = ISSUED + Duration.ofDays(2).toMillis();
        assertThat(tokens.claimOf(token, last)).isEqualTo(new LinkTokens.Claim(ID, ISSUED));
        assertThat(tokens.claimOf(token, last + 1)).isNull();
    }

    @Test
    void anUnsubscribeSecretIsItsSubscriptionsAloneAndOutlivesARestart() {
        String secret = new LinkTokens(key).unsubscribeSecret(ID);
        UUID withTheSameHash = new UUID(7, -7);
        assertThat(tokens.isUnsubscribeSecret(ID, secret)).isTrue();
        assertThat(tokens.isUnsubscribeSecret(withTheSameHash, secret)).isFalse();
        assertThat(tokens.isUnsubscribeSecret(ID, secret)).isTrue();
        assertThat(new LinkTokens(Primitives.randomKey()).isUnsubscribeSecret(ID, secret))
                .isFalse();
    }

    @Test
    void aChangedOrForeignTokenConfirmsNothing() {
        for (int i = 0; i < token.length(); i++) {
            String changed = token.substring(0, i) + (token.charAt(i) == '0' ? '1' : '0') + token.substring(i + 1);
            assertThat(tokens.claimOf(changed, ISSUED)).isNull();
            assertThat(tokens.claimOf(token.substring(0, i), ISSUED)).isNull();
        }
        assertThat(new LinkTokens(Primitives.randomKey()).claimOf(token, ISSUED))
                .isNull();
    }
}
