package io.belfry.delivery.firehose;

import io.belfry.broker.topic.Outcome;
import io.belfry.config.StreamConfig;
import io.belfry.delivery.remote.RemoteClients;
import io.belfry.delivery.remote.RemoteService;
import io.belfry.model.Digests;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpMethod;
import java.time.Duration;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import software.amazon.awssdk.utils.http.SdkHttpUtils;

/** Stores objects in a bucket of S3, or of any service that supports PutObject. */
final class BucketStore implements ObjectSink.ObjectStore {
    private static final Duration TIMEOUT = Duration.ofMinutes(2);
    private static final Pattern ERROR_CODE = Pattern.compile("<Code>(\\w{1,64})</Code>");

    private final Vertx vertx;
    private final String bucket;
    private final RemoteService service;

    BucketStore(RemoteClients clients, StreamConfig.Bucket bucket) {
        this.vertx = clients.vertx();
        this.bucket = bucket.name();
        this.service = new RemoteService(clients, bucket.remote(), "s3", 1, TIMEOUT);
    }

    @Override
    public Future<Outcome> put(String objectKey, byte[] content) {
        String path = "/" + bucket + "/" + SdkHttpUtils.urlEncodeIgnoreSlashes(objectKey);
        return vertx.executeBlocking(
                        () -> Base64.getEncoder().encodeToString(HexFormat.of().parseHex(Digests.md5Hex(content))),
                        false)
                .compose(md5 -> service.call(
                        HttpMethod.PUT,
                        path,
                        Map.of("Content-Type", "application/octet-stream", "Content-MD5", md5),
                        content))
                .map(this::outcomeOf)
                .otherwise(service::outcomeOf);
    }

    /** Only the error's code is passed on, as its message may quote the request's credentials. */
    private Outcome outcomeOf(RemoteService.Response response) {
        if (response.status() / 100 == 2) {
            return new Outcome.Delivered(response.status());
        }
        Matcher code = ERROR_CODE.matcher(response.body().toString());
        return new Outcome.Retry(response.status(), "the bucket " + bucket + " answered " + response.status())
                .quoting(code.find() ? code.group(1) : "");
    }
}
