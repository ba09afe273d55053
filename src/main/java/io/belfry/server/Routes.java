package io.belfry.server;

import io.belfry.cluster.Cluster;
import io.belfry.delivery.Signer;
import io.belfry.shard.Shards;
import io.vertx.core.Handler;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import org.jspecify.annotations.Nullable;

/** Hands each request to what serves its {@link Route}. */
final class Routes implements Handler<HttpServerRequest> {
    private final Shards shards;
    private final @Nullable Cluster cluster;
    private final Signer signer;
    private final AwsEndpoint aws;
    private final AdminEndpoint admin;
    private final MetricsEndpoint metrics;
    private final @Nullable TwilioWebhook twilio;
    private final MailPages pages;
    private final ConsoleEndpoint console;
    private final @Nullable String publicUrl;

    Routes(
            Shards shards,
            Signer signer,
            AwsEndpoint aws,
            AdminEndpoint admin,
            MetricsEndpoint metrics,
            Providers providers,
            MailPages pages,
            ConsoleEndpoint console,
            @Nullable String publicUrl) {
        this.shards = shards;
        this.cluster = shards.neighbours() instanceof Cluster node ? node : null;
        this.signer = signer;
        this.aws = aws;
        this.admin = admin;
        this.metrics = metrics;
        this.twilio = providers.webhook();
        this.pages = pages;
        this.console = console;
        this.publicUrl = publicUrl;
    }

    @Override
    public void handle(HttpServerRequest request) {
        Exchange exchange = new Exchange(request, publicUrl, cluster);
        switch (Route.of(exchange.path())) {
            case HEALTH -> answer(request.response(), 200, "ok");
            case READY -> answerReady(request.response());
            case CLUSTER -> {
                if (cluster == null) {
                    aws.handle(exchange);
                } else {
                    cluster.answerCall(request);
                }
            }
            case METRICS -> metrics.handle(exchange);
            case CERTIFICATE -> sendCertificate(exchange.path(), request.response());
            case ADMIN -> admin.handle(exchange);
            case CONSOLE -> console.handle(exchange);
            case TWILIO -> {
                if (twilio == null) {
                    aws.handle(exchange);
                } else {
                    twilio.handle(exchange, pages.gate());
                }
            }
            case CONFIRMATION_PAGE, UNSUBSCRIBE_PAGE, AWS -> {
                if (ConsoleEndpoint.isBrowserAtRoot(exchange)) {
                    ConsoleEndpoint.redirect(request.response());
                } else if (!pages.serve(exchange)) {
                    aws.handle(exchange);
                }
            }
        }
    }

    private void answerReady(HttpServerResponse response) {
        if (shards.isReady()) {
            answer(response, 200, "ready");
        } else {
            answer(
                    response,
                    503,
                    cluster == null
                            ? "the store is not available"
                            : "Kafka is not available, or this node is still loading its shards");
        }
    }

    private void sendCertificate(String path, HttpServerResponse response) {
        signer.certificate(path.substring(path.lastIndexOf('/') + 1)).onSuccess(pem -> {
            if (pem == null) {
                answer(response, 404, "no such certificate");
            } else {
                response.putHeader(HttpHeaders.CONTENT_TYPE, "application/x-pem-file")
                        .end(Buffer.buffer(pem));
            }
        });
    }

    static void answer(HttpServerResponse response, int status, String text) {
        response.setStatusCode(status)
                .putHeader(HttpHeaders.CONTENT_TYPE, "text/plain")
                .end(text + "\n");
    }
}
