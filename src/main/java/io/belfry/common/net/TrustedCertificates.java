package io.belfry.common.net;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.belfry.model.InvalidDocumentException;
import io.belfry.model.SetupException;
import io.vertx.core.net.TrustOptions;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/** The certificate authorities that outgoing TLS connections trust: the JVM's, or those of a PEM file. */
public final class TrustedCertificates {
    public static final TrustedCertificates SYSTEM = new TrustedCertificates(List.of());

    /** Picks out the certificates, because a bundle may also hold comments, private keys and byte order marks. */
    private static final Pattern CERTIFICATE =
            Pattern.compile("-----BEGIN CERTIFICATE-----[^-]*+(-----END CERTIFICATE-----)?");

    private final List<Certificate> authorities;
    private final @Nullable TrustManagerFactory own;

    private TrustedCertificates(List<Certificate> authorities) {
        this.authorities = authorities;
        this.own = authorities.isEmpty() ? null : managersOf(authorities);
    }

    /** Trusts only the certificates in the file. */
    public static TrustedCertificates read(Path pem) {
        if (!Files.isReadable(pem) || Files.isDirectory(pem)) {
            throw new InvalidDocumentException(pem + " is not a file that can be read");
        }
        List<Certificate> found = new ArrayList<>();
        try {
            CertificateFactory reader = CertificateFactory.getInstance("X.509");
            for (Matcher block = CERTIFICATE.matcher(Files.readString(pem, ISO_8859_1)); block.find(); ) {
                found.add(reader.generateCertificate(
                        new ByteArrayInputStream(block.group().getBytes(ISO_8859_1))));
            }
        } catch (IOException | GeneralSecurityException e) {
            throw new InvalidDocumentException(
                    "certificate " + (found.size() + 1) + " of " + pem + " cannot be read: " + e.getMessage());
        }
        if (found.isEmpty()) {
            throw new InvalidDocumentException(pem + " must hold certificates in PEM, as ASCII or UTF-8 text");
        }
        return new TrustedCertificates(found);
    }

    /**
     * Like {@link #read}, but throws {@link SetupException}. It is for a file that is not read together with the config
     * file.
     */
    public static TrustedCertificates ofBundle(Path pem) {
        try {
            return read(pem);
        } catch (InvalidDocumentException e) {
            throw new SetupException("The CA bundle cannot be used: " + e.getMessage() + ".", e);
        }
    }

    /** Trusts the JVM's authorities as well as these, so that public endpoints keep working. */
    public TrustedCertificates besideTheUsual() {
        X509TrustManager usual = (X509TrustManager) managersOf(List.of()).getTrustManagers()[0];
        return new TrustedCertificates(Stream.concat(authorities.stream(), Stream.of(usual.getAcceptedIssuers()))
                .toList());
    }

    public SSLSocketFactory sockets() {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, own == null ? null : own.getTrustManagers(), null);
            return context.getSocketFactory();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Null if the JVM's default authorities apply. */
    public @Nullable TrustOptions options() {
        return own == null ? null : TrustOptions.wrap(own);
    }

    /** An empty list gives the JVM's default authorities. */
    private static TrustManagerFactory managersOf(List<Certificate> authorities) {
        try {
            KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
            store.load(null, null);
            for (Certificate authority : authorities) {
                store.setCertificateEntry(Integer.toString(store.size()), authority);
            }
            TrustManagerFactory managers = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            managers.init(authorities.isEmpty() ? null : store);
            return managers;
        } catch (IOException | GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
