package io.belfry.common.net;

import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import java.util.concurrent.TimeUnit;

/**
 * How a port of Belfry's own tells a delivery from a call. A subscriber chooses a delivery's URL, and a publisher its
 * body, so a delivery could otherwise be any call that needs no signature. The address cannot tell: a name, a proxy or
 * another node may lead back here. A header that every delivery carries, and that no caller can remove, does.
 */
public final class DeliveryMark {
    public static final CharSequence HEADER = HttpHeaders.createOptimized("x-amz-sns-message-type");

    private static final long LINGER_SECONDS = 2;

    private DeliveryMark() {}

    /** Refuses the request and closes its connection if it is a delivery, and gives whether it was. */
    public static boolean turnAway(HttpServerRequest request) {
        if (!request.headers().contains(HEADER)) {
            return false;
        }
        // Closing before the body has arrived could reset the connection, and the sender would then try again.
        request.end()
                .timeout(LINGER_SECONDS, TimeUnit.SECONDS)
                .eventually(() -> request.response()
                        .setStatusCode(403)
                        .putHeader(HttpHeaders.CONNECTION, HttpHeaders.CLOSE)
                        .putHeader(HttpHeaders.CONTENT_TYPE, "text/plain")
                        .end("This port is Belfry's own, and takes no deliveries.\n"))
                .onComplete(answered -> request.connection().close());
        return true;
    }
}
