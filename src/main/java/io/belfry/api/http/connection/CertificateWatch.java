package io.belfry.api.http.connection;

import io.belfry.config.Config;
import io.belfry.model.Clock;
import io.belfry.model.InvalidDocumentException;
import io.belfry.model.SetupException;
import io.vertx.core.Vertx;
import io.vertx.core.net.PemKeyCertOptions;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives the listener a renewed TLS certificate. It polls the files' contents, because renewal tools may swap links
 * instead of writing files. It acts once two polls in a row find the same contents, so that it ignores a pair that is
 * still being written.
 */
public final class CertificateWatch {
    private static final Logger LOG = LoggerFactory.getLogger(CertificateWatch.class);
    private static final long LOOK_MILLIS = 1000;

    private final Config.Tls tls;
    private final Vertx vertx;
    private final Clock clock;
    private final Consumer<PemKeyCertOptions> listener;
    private CertificateFiles served;
    private CertificateFiles lastSeen;
    private @Nullable String complaint;

    /** @throws SetupException if the files are not a certificate and its private key */
    public CertificateWatch(Config.Tls tls, Vertx vertx, Clock clock, Consumer<PemKeyCertOptions> listener) {
        this.tls = tls;
        this.vertx = vertx;
        this.clock = clock;
        this.listener = listener;
        try {
            served = CertificateFiles.read(tls);
            lastSeen = served;
            String outOfDate = outOfDate(served.certificate(vertx));
            if (outOfDate != null) {
                LOG.warn("Clients will refuse {}: {}.", tls.certificate(), outOfDate);
            }
        } catch (InvalidDocumentException e) {
            throw new SetupException(
                    "The files under 'tls' in the config file cannot be used: " + e.getMessage() + ".", e);
        }
        // The files may have changed since the listener read them.
        listener.accept(served.options());
    }

    /** Polls until Vert.x closes. */
    public void start() {
        vertx.setTimer(
                LOOK_MILLIS,
                timer -> vertx.executeBlocking(this::look)
                        .onFailure(fault -> LOG.error("The TLS certificate could not be renewed", fault))
                        .onComplete(done -> start()));
    }

    /** Polls once, and returns whether it changed the certificate. */
    synchronized boolean look() {
        try {
            CertificateFiles before = lastSeen;
            lastSeen = CertificateFiles.read(tls);
            if (lastSeen.equals(served)) {
                complaint = null;
            } else if (lastSeen.equals(before)) {
                serve(lastSeen);
                return true;
            }
        } catch (InvalidDocumentException e) {
            if (!Objects.equals(complaint, e.getMessage())) {
                complaint = e.getMessage();
                LOG.warn("The TLS files have changed, but {}. The old certificate stays in use.", complaint);
            }
        }
        return false;
    }

    private void serve(CertificateFiles files) {
        X509Certificate certificate = files.certificate(vertx);
        String outOfDate = outOfDate(certificate);
        if (outOfDate != null) {
            throw new InvalidDocumentException(outOfDate);
        }
        listener.accept(files.options());
        served = files;
        complaint = null;
        LOG.info(
                "New connections get the certificate in {}, which is valid until {}.",
                tls.certificate(),
                certificate.getNotAfter().toInstant());
    }

    private @Nullable String outOfDate(X509Certificate certificate) {
        Instant now = Instant.ofEpochMilli(clock.wallMillis());
        Instant from = certificate.getNotBefore().toInstant();
        Instant until = certificate.getNotAfter().toInstant();
        if (now.isBefore(from)) {
            return "the certificate is not valid before " + from;
        }
        return now.isAfter(until) ? "the certificate expired at " + until : null;
    }
}
