package io.belfry.delivery.push;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.belfry.broker.mobile.PlatformCredentials;
import io.belfry.broker.mobile.PushFailure;
import io.belfry.broker.topic.Outcome;
import io.belfry.config.PushConfig;
import io.belfry.delivery.provider.ProviderClient;
import io.belfry.delivery.provider.Reasons;
import io.belfry.model.InvalidDocumentException;
import io.belfry.model.Json;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import java.time.Duration;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * A client of Firebase's HTTP v1 API that authenticates with a service account's key file. A caller supplies that file,
 * so the URLs in it are ignored and access tokens come only from the configured endpoint.
 */
final class FcmChannel implements PushChannel {
    private static final String SCOPE = "https://www.googleapis.com/auth/firebase.messaging";
    private static final String AUDIENCE = "https://oauth2.googleapis.com/token";
    private static final long ASSERTION_SECONDS = 3600;
    private static final Pattern PROJECT = Pattern.compile("[a-z0-9][a-z0-9.:-]{0,127}");

    private final PushConfig.Fcm config;
    private final ProviderClient client;
    private final JwtKey jwtKey;
    private final String account;
    private final String url;

    /** Pushes that start together share one request for an access token. */
    private Future<ProviderClient.Reply> grant = Future.failedFuture("none yet");

    private String bearer = "";
    private long grantUntil;

    FcmChannel(PushConfig.Fcm config, PlatformCredentials credentials, Vertx vertx, Duration timeout) {
        JsonNode file = serviceAccount(requireNonNull(credentials.secret()));
        this.config = config;
        this.jwtKey = JwtKey.parse(
                JwtKey.Algorithm.RS256,
                file.path("private_key_id").textValue(),
                file.path("private_key").asText());
        this.account = file.path("client_email").asText();
        this.url = config.endpoint() + "/v1/projects/" + file.path("project_id").asText() + "/messages:send";
        this.client = new ProviderClient(vertx, config.endpoint(), config.trust(), null, timeout);
    }

    @Override
    public Future<Outcome> send(Payload payload, String token, long nowMillis) {
        if (grant.isComplete() && nowMillis >= grantUntil) {
            grant = requestGrant(nowMillis);
        }
        return grant.compose(granted -> {
            if (!granted.isSuccess()) {
                return Future.succeededFuture(refusalOfGrant(granted));
            }
            String used = bearer;
            MultiMap headers = HttpHeaders.headers()
                    .add("Authorization", used)
                    .add("Content-Type", "application/json; charset=UTF-8");
            return client.post(url, headers, Buffer.buffer(payload.render(token, nowMillis)))
                    .map(reply -> outcomeOf(reply, used));
        });
    }

    @Override
    public void close() {
        client.close();
    }

    private Future<ProviderClient.Reply> requestGrant(long nowMillis) {
        long now = nowMillis / 1000;
        String assertion = jwtKey.sign(Json.object()
                .put("iss", account)
                .put("scope", SCOPE)
                .put("aud", AUDIENCE)
                .put("iat", now)
                .put("exp", now + ASSERTION_SECONDS));
        return client.postForm(
                        config.tokenEndpoint().toString(),
                        HttpHeaders.headers(),
                        Map.of("grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer", "assertion", assertion))
                .map(reply -> {
                    JsonNode answer = reply.json();
                    bearer = "Bearer " + answer.path("access_token").asText();
                    // Renew at 90% of the token's lifetime. Cache a refusal for a second, or every push would sign a
                    // new request.
                    grantUntil = nowMillis
                            + (reply.isSuccess() ? answer.path("expires_in").asLong(ASSERTION_SECONDS) * 900 : 1000);
                    return reply;
                });
    }

    private static Outcome refusalOfGrant(ProviderClient.Reply reply) {
        JsonNode error = reply.json();
        PushFailure usual = PushFailure.usualFor(reply.status());
        return (usual == PushFailure.INVALID_NOTIFICATION ? PushFailure.INVALID_CREDENTIALS : usual)
                .because(
                        reply.status(),
                        Reasons.brief("Google's token endpoint answered " + reply.status() + " "
                                + error.path("error").asText() + " "
                                + error.path("error_description").asText()));
    }

    private Outcome outcomeOf(ProviderClient.Reply reply, String usedBearer) {
        int status = reply.status();
        if (reply.isSuccess()) {
            return new Outcome.Delivered(status);
        }
        JsonNode error = reply.json().path("error");
        String code = error.path("details")
                .findPath("errorCode")
                .asText(error.path("status").asText());
        PushFailure failure = switch (code) {
            case "UNREGISTERED", "SENDER_ID_MISMATCH" -> PushFailure.INVALID_TOKEN;
            case "THIRD_PARTY_AUTH_ERROR" -> PushFailure.INVALID_CREDENTIALS;
            default -> status == 401 ? PushFailure.UNAVAILABLE : PushFailure.usualFor(status);
        };
        if (status == 401 && failure == PushFailure.UNAVAILABLE && usedBearer.equals(bearer)) {
            grantUntil = 0;
        }
        return failure.because(status, "FCM answered " + status)
                .quoting(Reasons.brief(code + " " + error.path("message").asText()));
    }

    /** Replaces the JSON parser's error, which would quote the secret. */
    private static JsonNode serviceAccount(String text) {
        String expected =
                "PlatformCredential must be the JSON key file of a service account, with its project_id and client_email; FCM takes no server key";
        JsonNode file;
        try {
            file = Json.parse(text.replace("\ufeff", ""));
        } catch (InvalidDocumentException e) {
            throw new InvalidDocumentException(expected);
        }
        if (!PROJECT.matcher(file.path("project_id").asText()).matches()
                || !file.path("client_email").isTextual()) {
            throw new InvalidDocumentException(expected);
        }
        return file;
    }
}
