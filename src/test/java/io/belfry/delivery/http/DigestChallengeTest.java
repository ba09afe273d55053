package io.belfry.delivery.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.common.net.UrlCredentials;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DigestChallengeTest {
    @ParameterizedTest
    @CsvSource({
        "MD5, 8ca523f5e9506fed4657c9700eebdbec",
        "SHA-256, 753927fa0e85d155564e2e272a28d1802ca10daf4496794697cf8db5856cb6c1"
    })
    void answersTheExampleOfRfc7616(String algorithm, String response) {
        DigestChallenge challenge = DigestChallenge.find(
                List.of("Digest realm=\"http-auth@example.org\", qop=\"auth, auth-int\", algorithm=" + algorithm
                        + ", nonce=\"7ypf/xlj9XXwfDPEoM4URrv/xwf94BcCAzFZH4GiTo0v\", opaque=\"kept\""));
        String authorization = challenge.authorization(
                new UrlCredentials("Mufasa", "Circle of Life"),
                "GET",
                "/dir/index.html",
                "f2/wE4q74E6zIJEtWaHKaf5wv/H5QzzpXusqGemxURZJ");
        assertThat(authorization).contains("response=\"" + response + '"', "opaque=\"kept\"", "qop=auth,");
    }

    @Test
    void picksTheFirstChallengeThatItCanAnswer() {
        List<String> headers = List.of(
                "Digest realm=a, nonce=1, algorithm=SHA-512-256",
                "Negotiate abc==, Basic realm=\"Digest\", digest Realm = \"b, \\\"c\\\"\",nonce=2, Bearer realm=d");
        assertThat(DigestChallenge.find(headers)).isEqualTo(new DigestChallenge("b, \"c\"", "2", null, "MD5", false));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "Basic realm=a, nonce=1", "Digest realm=a", "Digest realm=a, nonce=1, qop=auth-int"})
    void ignoresWhatItCannotAnswer(String header) {
        assertThat(DigestChallenge.find(List.of(header))).isNull();
    }

    @Test
    void readsAVeryLongValue() {
        DigestChallenge challenge =
                DigestChallenge.find(List.of("Digest realm=a, nonce=\"" + "x\\y".repeat(20_000) + '"'));
        assertThat(challenge.nonce()).hasSize(40_000);
    }
}
