package io.belfry.delivery.http;

import static java.util.Objects.requireNonNull;

import io.belfry.delivery.provider.Trust;
import io.vertx.core.Vertx;
import io.vertx.core.net.TrustOptions;
import java.nio.file.Path;

/** A CA bundle's {@link Trust}, as Vert.x takes it. */
public final class Authorities {
    private Authorities() {}

    /** Those alone, as the AWS CLI takes its bundle. */
    public static TrustOptions only(Vertx vertx, Path bundle) {
        return requireNonNull(Trust.ofBundle(bundle).options());
    }

    public static TrustOptions besideTheUsual(Vertx vertx, Path bundle) {
        return requireNonNull(Trust.ofBundle(bundle).besideTheUsual().options());
    }
}
