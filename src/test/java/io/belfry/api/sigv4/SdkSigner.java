package io.belfry.api.sigv4;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4FamilyHttpSigner.AuthLocation;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.http.auth.spi.signer.HttpSigner;
import software.amazon.awssdk.identity.spi.AwsCredentialsIdentity;

/** Signs with the AWS SDK, and gives the request as a server would see it. Nothing is sent. */
record SdkSigner(AccessKey key, String region, AuthLocation location) {
    static final Instant NOW = Instant.parse("2024-02-29T23:59:30Z");
    static final Duration PRESIGNED_LIFE = Duration.ofHours(1);

    static SdkHttpRequest.Builder post() {
        return SdkHttpRequest.builder().method(SdkHttpMethod.POST).uri(URI.create("http://localhost:9324/"));
    }

    TestRequest sign(SdkHttpRequest.Builder request, String body) {
        SdkHttpRequest signed = AwsV4HttpSigner.create()
                .sign(signing -> {
                    signing.identity(AwsCredentialsIdentity.create(key.id(), key.secret()))
                            .request(request.build())
                            .payload(ContentStreamProvider.fromUtf8String(body))
                            .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, "sqs")
                            .putProperty(AwsV4HttpSigner.REGION_NAME, region)
                            .putProperty(AwsV4HttpSigner.AUTH_LOCATION, location)
                            .putProperty(HttpSigner.SIGNING_CLOCK, Clock.fixed(NOW, ZoneOffset.UTC));
                    if (location == AuthLocation.QUERY_STRING) {
                        signing.putProperty(AwsV4HttpSigner.EXPIRATION_DURATION, PRESIGNED_LIFE);
                    }
                })
                .request();
        Map<String, List<String>> headers = new HashMap<>();
        signed.forEachHeader((name, values) -> headers.put(name.toLowerCase(Locale.ROOT), values));
        String query = signed.encodedQueryParameters().orElse(null);
        return new TestRequest(signed.method().name(), signed.encodedPath(), query, headers, body.getBytes(UTF_8));
    }
}
