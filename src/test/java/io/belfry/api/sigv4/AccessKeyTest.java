package io.belfry.api.sigv4;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class AccessKeyTest {
    private final AccessKey key = AccessKey.generate("111122223333");

    @Test
    void generatedKeysLookLikeAwsKeysAndDiffer() {
        AccessKey other = AccessKey.generate(key.account());
        assertThat(key.id()).matches("AKIA[A-Z2-7]{16}").isNotEqualTo(other.id());
        assertThat(key.secret()).matches("[A-Za-z0-9]{40}").isNotEqualTo(other.secret());
    }

    @Test
    void printingAKeyHidesItsSecret() {
        assertThat(key.toString()).contains(key.id()).doesNotContain(key.secret());
    }
}
