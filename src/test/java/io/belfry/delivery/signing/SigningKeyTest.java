package io.belfry.delivery.signing;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.config.Signing;
import io.belfry.storage.RecordWriter;
import java.io.ByteArrayInputStream;
import java.security.Signature;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.interfaces.RSAPublicKey;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SigningKeyTest {
    private static final SigningKey KEY = SigningKey.generate(Signing.USUAL_CERTIFICATE_NAME);
    private static final byte[] TEXT = "Message\nhéllo\n".getBytes(UTF_8);

    @ParameterizedTest
    @CsvSource({"1, SHA1withRSA", "2, SHA256withRSA"})
    void certificateVerifiesTheSignature(int version, String algorithm) throws Exception {
        Signature verifier = Signature.getInstance(algorithm);
        verifier.initVerify(certificate());
        verifier.update(TEXT);
        assertThat(verifier.verify(Base64.getDecoder().decode(KEY.sign(version, TEXT))))
                .isTrue();
    }

    @Test
    void certificateIsWhatAwsVerifiersExpect() throws Exception {
        X509Certificate certificate = certificate();
        certificate.verify(certificate.getPublicKey());
        assertThat(certificate.getSubjectX500Principal().getName()).isEqualTo("CN=sns.amazonaws.com");
        assertThat(certificate.getSubjectAlternativeNames()).containsExactly(List.of(2, "sns.amazonaws.com"));
        assertThat(((RSAPublicKey) certificate.getPublicKey()).getModulus().bitLength())
                .isEqualTo(2048);
        assertThat(certificate.getNotBefore()).isBefore(Instant.now().minus(Duration.ofHours(23)));
        assertThat(certificate.getNotAfter()).isAfter(Instant.now().plus(Duration.ofDays(30 * 365)));
        assertThat(new String(KEY.certificatePem(), US_ASCII))
                .matches("-----BEGIN CERTIFICATE-----\n([A-Za-z0-9+/=]{1,64}\n)+-----END CERTIFICATE-----\n");
    }

    @Test
    void eachKeyHasItsOwnFileName() {
        assertThat(KEY.fileName())
                .matches("SimpleNotificationService-[0-9a-f]{32}\\.pem")
                .isNotEqualTo(
                        SigningKey.generate(Signing.USUAL_CERTIFICATE_NAME).fileName());
    }

    @Test
    void decodedKeyIsTheSameKeyOnEveryThread() {
        SigningKey decoded = SigningKey.decode(KEY.encode());
        assertThat(decoded.certificatePem()).isEqualTo(KEY.certificatePem());
        assertThat(decoded.fileName()).isEqualTo(KEY.fileName());
        assertThat(IntStream.range(0, 16).parallel().mapToObj(i -> decoded.sign(2, TEXT)))
                .containsOnly(KEY.sign(2, TEXT));
    }

    @ParameterizedTest
    @CsvSource({"1, SHA1withRSA", "2, SHA256withRSA"})
    void signaturesAreTheOnesThatTheJdkMakesWithTheSameKey(int version, String algorithm) throws Exception {
        ThreePrimeKey key = ThreePrimeKey.generate();
        RecordWriter stored = new RecordWriter().bytes(new byte[0]);
        key.primes().forEach(prime -> stored.bytes(prime.toByteArray()));
        SigningKey ours = SigningKey.decode(stored.toBytes());
        Signature theirs = Signature.getInstance(algorithm);
        theirs.initSign(key.toKeyPair().getPrivate());
        for (int length = 0; length < 20; length++) {
            byte[] text = "x".repeat(length * 50).getBytes(UTF_8);
            theirs.update(text);
            assertThat(Base64.getDecoder().decode(ours.sign(version, text))).isEqualTo(theirs.sign());
        }
    }

    @Test
    void aSignatureThatStartsWithAZeroByteKeepsItsLength() throws Exception {
        Signature verifier = Signature.getInstance("SHA1withRSA");
        verifier.initVerify(certificate());
        byte[] text = Stream.iterate(0, i -> i + 1)
                .map(i -> i.toString().getBytes(UTF_8))
                .filter(each -> Base64.getDecoder().decode(KEY.sign(1, each))[0] == 0)
                .findFirst()
                .orElseThrow();
        verifier.update(text);
        assertThat(verifier.verify(Base64.getDecoder().decode(KEY.sign(1, text))))
                .isTrue();
    }

    private static X509Certificate certificate() throws Exception {
        return (X509Certificate) CertificateFactory.getInstance("X.509")
                .generateCertificate(new ByteArrayInputStream(KEY.certificatePem()));
    }
}
