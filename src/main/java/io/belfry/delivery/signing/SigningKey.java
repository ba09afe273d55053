package io.belfry.delivery.signing;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.belfry.model.Digests;
import io.belfry.model.SetupException;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;

/** The key that signs notifications, and the certificate by which receivers verify them. Thread-safe. */
public final class SigningKey {

    private static final int PEM_LINE_LENGTH = 64;
    // What precedes the digest in a PKCS #1 v1.5 signature: RFC 8017, section 9.2.
    private static final byte[] SHA_1_INFO = HexFormat.of().parseHex("3021300906052b0e03021a05000414");
    private static final byte[] SHA_256_INFO = HexFormat.of().parseHex("3031300d060960864801650304020105000420");

    private final ThreePrimeKey key;
    private final byte[] certificateDer;
    private final String id;
    private final String fileName;

    private SigningKey(ThreePrimeKey key, byte[] certificateDer) {
        this.key = key;
        this.certificateDer = certificateDer;
        this.id = Digests.sha256Hex(certificateDer).substring(0, 32);
        this.fileName = "SimpleNotificationService-" + id + ".pem";
    }

    /** @param name the name in its certificate */
    public static SigningKey generate(String name) {
        ThreePrimeKey key = ThreePrimeKey.generate();
        try {
            return new SigningKey(key, SelfSignedCertificate.issue(key.toKeyPair(), name));
        } catch (GeneralSecurityException e) {
            throw new SetupException("cannot make a signing key: " + e.getMessage(), e);
        }
    }

    /** The certificate and the private key, unencrypted. */
    public byte[] encode() {
        RecordWriter out = new RecordWriter().bytes(certificateDer);
        key.primes().forEach(prime -> out.bytes(prime.toByteArray()));
        return out.toBytes();
    }

    public static SigningKey decode(byte[] encoded) {
        RecordReader in = new RecordReader(encoded);
        byte[] certificate = in.bytes();
        List<BigInteger> primes =
                List.of(new BigInteger(in.bytes()), new BigInteger(in.bytes()), new BigInteger(in.bytes()));
        return new SigningKey(new ThreePrimeKey(primes), certificate);
    }

    /** One block with LF line ends: AWS's verifiers accept nothing else. */
    public byte[] certificatePem() {
        String lines = Base64.getMimeEncoder(PEM_LINE_LENGTH, new byte[] {'\n'}).encodeToString(certificateDer);
        return ("-----BEGIN CERTIFICATE-----\n" + lines + "\n-----END CERTIFICATE-----\n").getBytes(US_ASCII);
    }

    public String id() {
        return id;
    }

    /** Verifiers cache certificates by URL, so each certificate has a name of its own. */
    public String fileName() {
        return fileName;
    }

    /** The signature in Base64: SHA1withRSA for a topic's SignatureVersion 1, and SHA256withRSA for 2. */
    public String sign(int signatureVersion, byte[] stringToSign) {
        byte[] padded = signatureVersion == 1
                ? pad(SHA_1_INFO, Digests.sha1(stringToSign))
                : pad(SHA_256_INFO, Digests.sha256(stringToSign));
        return Base64.getEncoder().encodeToString(key.apply(padded));
    }

    /** PKCS #1 v1.5 padding: 00 01, a run of FF, 00, the DigestInfo prefix and the digest. */
    private static byte[] pad(byte[] info, byte[] digest) {
        byte[] padded = new byte[ThreePrimeKey.MODULUS_BYTES];
        int infoStart = padded.length - digest.length - info.length;
        padded[1] = 1;
        Arrays.fill(padded, 2, infoStart - 1, (byte) 0xFF);
        ByteBuffer.wrap(padded).position(infoStart).put(info).put(digest);
        return padded;
    }
}
