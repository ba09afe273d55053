package io.belfry.api.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.api.Permission;
import io.belfry.api.Permit;
import io.belfry.api.http.connection.Owner;
import io.belfry.api.sigv4.Authentication;
import io.belfry.model.ApiException;
import io.belfry.model.Arn;
import io.belfry.model.Caller;
import io.belfry.model.Digests;
import io.belfry.model.ErrorCode;
import io.belfry.monitoring.prometheus.Prometheus;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import java.security.MessageDigest;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves {@code /metrics}. It shows every account, so it needs the metrics token or a caller of the default account.
 */
public final class MetricsHandler {
    public static final Permission PERMISSION = Permission.ofBelfry("GetMetrics");

    private static final Logger LOG = LoggerFactory.getLogger(MetricsHandler.class);
    private static final String BEARER = "Bearer ";
    private static final Owner TOKEN_HOLDER = new Owner("metrics", "token");

    private final Prometheus prometheus;
    private final RequestAuthorizer authorizer;

    /** Digests are compared, so that the time taken does not tell the token's length either. */
    private final byte @Nullable [] tokenDigest;

    public MetricsHandler(Prometheus prometheus, RequestAuthorizer authorizer, @Nullable String token) {
        this.prometheus = prometheus;
        this.authorizer = authorizer;
        this.tokenDigest = token == null ? null : digestOf(token);
    }

    void handle(Exchange exchange) {
        exchange.readBody(() -> answer(exchange), refusal -> refuse(exchange.response(), refusal));
    }

    private void answer(Exchange exchange) {
        try {
            admit(exchange)
                    .onComplete(
                            caller -> scrape(exchange, caller),
                            refusal -> refuse(exchange.response(), (ApiException) refusal));
        } catch (ApiException refusal) {
            authorizer.audit(exchange, refusal);
            refuse(exchange.response(), refusal);
        }
    }

    private void scrape(Exchange exchange, Owner caller) {
        HttpServerResponse response = exchange.response();
        if (!exchange.method().equals("GET") && !exchange.method().equals("HEAD")) {
            Routes.answer(response.putHeader(HttpHeaders.ALLOW, "GET, HEAD"), 405, "Use GET.");
            return;
        }
        try {
            exchange.beginWork(caller).runReport(() -> render(exchange));
        } catch (ApiException refusal) {
            refuse(response, refusal);
        }
    }

    private void render(Exchange exchange) {
        HttpServerResponse response = exchange.response();
        Vertx.currentContext()
                .executeBlocking(() -> Buffer.buffer(prometheus.scrape()))
                .andThen(done -> exchange.endWork())
                .onSuccess(text -> response.putHeader(HttpHeaders.CONTENT_TYPE, Prometheus.CONTENT_TYPE)
                        .end(text))
                .onFailure(cause -> {
                    LOG.error("The metrics could not be rendered", cause);
                    Routes.answer(response, 500, "The server failed. Its log has the details.");
                });
    }

    private Future<Owner> admit(Exchange exchange) {
        String authorization = exchange.header("authorization");
        if (authorizer.isOpenToAll()) {
            authorizer.screen(exchange);
            return Future.succeededFuture(exchange.ownerOf(null));
        }
        if (authorization != null && authorization.regionMatches(true, 0, BEARER, 0, BEARER.length())) {
            if (!MessageDigest.isEqual(
                    tokenDigest,
                    digestOf(authorization.substring(BEARER.length()).strip()))) {
                throw ErrorCode.ACCESS_DENIED.with("The bearer token is not the config file's metrics.token.");
            }
            return Future.succeededFuture(TOKEN_HOLDER);
        }
        Authentication signed = authorizer.authenticate(exchange);
        if (signed == null) {
            throw ErrorCode.MISSING_AUTHENTICATION_TOKEN.with(
                    "Sign the request with an access key, or send the config file's metrics.token as a bearer token.");
        }
        Permit permit = authorizer.permit(signed, PERMISSION, exchange);
        Arn server = Arn.of(PERMISSION.service(), signed.caller().region(), Caller.DEFAULT_ACCOUNT, "*");
        return Future.future(admitted -> permit.run(
                () -> {
                    permit.require(server);
                    return Future.succeededFuture(exchange.ownerOf(signed));
                },
                admitted));
    }

    private static void refuse(HttpServerResponse response, ApiException refusal) {
        Routes.answer(response, refusal.code().status(), refusal.getMessage());
    }

    private static byte[] digestOf(String token) {
        return Digests.sha256(token.getBytes(UTF_8));
    }
}
