package io.belfry.api.http.connection;

import io.belfry.config.Config;
import io.belfry.model.InvalidDocumentException;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.PemKeyCertOptions;
import io.vertx.core.net.impl.KeyStoreHelper;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.X509Certificate;

/** The contents of the listener's two PEM files, the certificate chain and the TLS private key, at one moment. */
public record CertificateFiles(Buffer chain, Buffer key) {
    private static final int MAX_BYTES = 1 << 20;

    /** @throws InvalidDocumentException if either cannot be read */
    public static CertificateFiles read(Config.Tls tls) {
        return new CertificateFiles(read(tls.certificate()), read(tls.key()));
    }

    public PemKeyCertOptions options() {
        return new PemKeyCertOptions().setCertValue(chain).setKeyValue(key);
    }

    /**
     * @throws InvalidDocumentException unless both files are complete and the private key belongs to the first
     *     certificate
     */
    X509Certificate certificate(Vertx vertx) {
        KeyStore store;
        try {
            store = options().loadKeyStore(vertx);
        } catch (Exception e) {
            throw new InvalidDocumentException(
                    "they are not a pair of whole, unencrypted PEM files (" + e.getMessage() + ")");
        }
        try {
            String alias = store.aliases().nextElement();
            X509Certificate certificate = (X509Certificate) store.getCertificate(alias);
            if (belongTogether(
                    certificate, (PrivateKey) store.getKey(alias, KeyStoreHelper.DUMMY_PASSWORD.toCharArray()))) {
                return certificate;
            }
        } catch (GeneralSecurityException ofAnotherKind) {
            // Reported below.
        }
        throw new InvalidDocumentException("the key does not belong to the first certificate");
    }

    /** Without this check, a mismatch would show only when a handshake fails. */
    private static boolean belongTogether(X509Certificate certificate, PrivateKey key) throws GeneralSecurityException {
        Signature signature = Signature.getInstance(
                switch (key.getAlgorithm()) {
                    case "RSA" -> "SHA256withRSA";
                    case "EC" -> "SHA256withECDSA";
                    default -> key.getAlgorithm();
                });
        signature.initSign(key);
        byte[] signed = signature.sign();
        signature.initVerify(certificate.getPublicKey());
        return signature.verify(signed);
    }

    private static Buffer read(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            return Buffer.buffer(in.readNBytes(MAX_BYTES));
        } catch (IOException e) {
            throw new InvalidDocumentException(file + " cannot be read");
        }
    }
}
