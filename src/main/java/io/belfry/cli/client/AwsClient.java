package io.belfry.cli.client;

import io.belfry.api.admin.AdminApi;
import io.belfry.api.admin.AdminError;
import io.belfry.api.admin.Operation;
import io.belfry.api.sigv4.RequestSigner;
import io.belfry.common.net.HttpTarget;
import io.belfry.common.net.TrustedCertificates;
import io.belfry.common.wire.ClientCodec;
import io.belfry.common.wire.Params;
import io.belfry.common.wire.Result;
import io.belfry.common.wire.Service;
import io.belfry.model.ApiException;
import io.belfry.model.Clock;
import io.belfry.model.InvalidDocumentException;
import io.belfry.model.Json;
import io.belfry.model.SetupException;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import java.nio.file.Path;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Calls a server's AWS APIs. It never retries. It is used from one event loop. */
public final class AwsClient {
    /** Longer than the longest long poll. */
    private static final long TIMEOUT_MILLIS = 60_000;

    private final HttpClient http;
    private final HttpTarget endpoint;
    private final RequestSigner signer;
    private final @Nullable String sessionToken;
    private final Clock clock;

    /** The server answered with an error. */
    public static final class RefusedException extends RuntimeException {
        private static final long serialVersionUID = 1;

        private final int status;
        private final String code;

        RefusedException(int status, String code, String message) {
            super(message, null, false, false);
            this.status = status;
            this.code = code;
        }

        /** Whether the failure of a {@link Session} is a refusal with this code. */
        public static boolean caused(SetupException failure, String code) {
            return failure.getCause() instanceof RefusedException refused && refused.code.equals(code);
        }

        String code() {
            return code;
        }

        boolean isForbidden() {
            return status == 403;
        }

        /** Whether the same call may succeed later. */
        public boolean isTransient() {
            return status >= 500;
        }
    }

    public AwsClient(Vertx vertx, ClientProfile profile, int connections, Clock clock) {
        this.endpoint = profile.endpoint();
        this.signer = new RequestSigner(profile.key(), profile.region());
        this.sessionToken = profile.sessionToken();
        this.clock = clock;
        HttpClientOptions options = new HttpClientOptions()
                .setDefaultHost(endpoint.host())
                .setDefaultPort(endpoint.port())
                .setSsl(endpoint.scheme().equals("https"))
                .setMaxChunkSize(1 << 20);
        if (options.isSsl() && profile.caBundle() != null) {
            options.setTrustOptions(
                    TrustedCertificates.ofBundle(Path.of(profile.caBundle())).options());
        }
        this.http = vertx.createHttpClient(options, new PoolOptions().setHttp1MaxSize(connections));
    }

    public Future<Params> call(Service service, ClientCodec codec, String action, Result parameters) {
        NavigableMap<String, String> headers = new TreeMap<>(Map.of("content-type", codec.contentType()));
        if (codec == ClientCodec.JSON) {
            headers.put("x-amz-target", service.targetPrefix() + '.' + action);
        }
        byte[] body = codec.request(service, action, parameters);
        return post(service.signingName(), endpoint.pathAndQuery(), headers, body, error -> {
                    String codeAndText = codec.error(error);
                    return new AdminError(codeAndText.split(":", 2)[0], action + " was refused: " + codeAndText);
                })
                .map(answer -> codec.result(action, answer));
    }

    public <Q, A> Future<A> admin(Operation<Q, A> operation, Q request) {
        String path = endpoint.pathAndQuery().replaceFirst("/$", "") + AdminApi.PATH + operation.name();
        NavigableMap<String, String> headers = new TreeMap<>(Map.of("content-type", "application/json"));
        return post(
                        AdminApi.SIGNING_NAME,
                        path,
                        headers,
                        Json.unbind(request),
                        error -> Json.bindAnswer(error, AdminError.class))
                .map(answer -> Json.bindAnswer(answer, operation.answer()));
    }

    private Future<byte[]> post(
            String service,
            String path,
            NavigableMap<String, String> headers,
            byte[] body,
            Function<byte[], AdminError> readError) {
        headers.put("host", endpoint.authority());
        if (sessionToken != null) {
            headers.put("x-amz-security-token", sessionToken);
        }
        signer.sign(service, path, headers, body, clock.wallMillis());
        RequestOptions options =
                new RequestOptions().setMethod(HttpMethod.POST).setURI(path).setIdleTimeout(TIMEOUT_MILLIS);
        headers.forEach(options::addHeader);
        return http.request(options)
                .compose(request -> request.send(Buffer.buffer(body))
                        .compose(response -> response.body()
                                .map(answer -> checked(response.statusCode(), answer.getBytes(), readError))));
    }

    private static byte[] checked(int status, byte[] answer, Function<byte[], AdminError> readError) {
        if (status == 200) {
            return answer;
        }
        try {
            AdminError error = readError.apply(answer);
            throw new RefusedException(status, error.code(), error.message());
        } catch (ApiException | InvalidDocumentException unreadable) {
            throw new RefusedException(
                    status, "", "The server answered with status " + status + ", and not as Belfry would.");
        }
    }
}
