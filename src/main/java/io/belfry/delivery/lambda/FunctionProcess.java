package io.belfry.delivery.lambda;

import static java.util.Objects.requireNonNull;

import io.belfry.broker.shard.Mailbox;
import io.belfry.common.net.DeliveryMark;
import io.belfry.config.FunctionConfig;
import io.belfry.delivery.remote.ResponseReader;
import io.belfry.model.Clock;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.net.SocketAddress;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One process of a local function, and the Runtime API that it polls. Each process has its own port, because nothing
 * else tells one runtime's requests from another's.
 */
final class FunctionProcess {
    private static final Logger LOG = LoggerFactory.getLogger(FunctionProcess.class);
    private static final Duration LEAST_START_TIME = Duration.ofSeconds(30);
    private static final Duration IDLE_TIME = Duration.ofMinutes(10);
    private static final String NEXT = "/2018-06-01/runtime/invocation/next";
    private static final String INIT_ERROR = "/2018-06-01/runtime/init/error";
    private static final Pattern RESULT = Pattern.compile("/2018-06-01/runtime/invocation/([^/]+)/(response|error)");

    private final Vertx vertx;
    private final FunctionConfig function;
    private final ProcessPool pool;
    private final Clock clock;
    private final HttpServer server;

    /** For each open connection, whether it comes from this process or one that it started. */
    private final Map<HttpConnection, Future<Boolean>> callers = new HashMap<>();

    private Future<Launcher.Child> child = Future.failedFuture("not started");

    /** The runtime's request for an event, while it is idle. */
    private @Nullable HttpServerResponse poll;

    private @Nullable Running running;
    private long timer = -1;
    private boolean dead;
    private boolean warned;
    /**
     * Whether it has had an event under a KMS key. It could print that at any later time, so its output is not logged.
     */
    private volatile boolean muted;

    private record Running(String id, long deadlineMillis, ProcessPool.Job job) {}

    FunctionProcess(Vertx vertx, FunctionConfig function, ProcessPool pool, Clock clock) {
        this.vertx = vertx;
        this.function = function;
        this.pool = pool;
        this.clock = clock;
        this.server = vertx.createHttpServer(new HttpServerOptions()
                .setHttp2ClearTextEnabled(false)
                .setHandle100ContinueAutomatically(true)
                .setMaxHeaderSize(2 << 20));
    }

    void start(Launcher launcher) {
        awaitPoll();
        Executor loop = Mailbox.ofThisThread();
        child = server.connectionHandler(connection -> connection.closeHandler(closed -> callers.remove(connection)))
                .requestHandler(request -> admit(request, launcher))
                .listen(0, Launcher.LOOPBACK)
                .compose(bound -> vertx.executeBlocking(() -> launcher.launch(bound.actualPort()), false))
                .onSuccess(started -> started.watch(() -> muted, how -> loop.execute(() -> end(how))))
                .onFailure(
                        fault -> end(new InvocationResult.Faulted("the function cannot start: " + fault.getMessage())));
    }

    void run(ProcessPool.Job job) {
        Running started = new Running(
                UUID.randomUUID().toString(),
                clock.outsideMillis() + function.timeout().toMillis(),
                job);
        running = started;
        if (job.invocation().keyed()) {
            muted = true;
        }
        endAfter(function.timeout(), "the function timed out after ");
        HttpServerResponse response = requireNonNull(poll);
        poll = null;
        sendEvent(response, started);
    }

    /** An invocation that is under way never completes. The future completes once the process has gone. */
    Future<?> kill() {
        dead = true;
        vertx.cancelTimer(timer);
        return child.compose(Launcher.Child::kill).eventually(server::close);
    }

    private void end(InvocationResult.Faulted why) {
        if (dead) {
            return;
        }
        kill();
        pool.onEnded(this, why);
        if (running != null) {
            running.job.result().complete(why);
        }
    }

    private void awaitPoll() {
        endAfter(
                Collections.max(List.of(LEAST_START_TIME, function.timeout())),
                "the function's process did not ask the Runtime API for an event within ");
    }

    private void endAfter(Duration time, String reason) {
        vertx.cancelTimer(timer);
        timer = vertx.setTimer(
                time.toMillis(), fired -> end(new InvocationResult.Faulted(reason + time.toSeconds() + " s")));
    }

    /** Anything on this machine can reach the port: a delivery, a browser, another user's process, another function. */
    private void admit(HttpServerRequest request, Launcher launcher) {
        if (DeliveryMark.turnAway(request)) {
            return;
        }
        if (isFromWebPage(request)) {
            answer(request, 403);
            return;
        }
        request.pause();
        callers.computeIfAbsent(request.connection(), connection -> isOwn(connection, launcher))
                .onComplete(own -> {
                    if (request.response().closed()) {
                        return;
                    }
                    if (own.succeeded() && own.result()) {
                        handle(request);
                    } else {
                        warnOfStranger();
                        answer(request, 403);
                    }
                    request.resume();
                });
    }

    private Future<Boolean> isOwn(HttpConnection connection, Launcher launcher) {
        if (!launcher.guardsRuntimeApi()) {
            return Future.succeededFuture(true);
        }
        SocketAddress client = connection.remoteAddress();
        SocketAddress port = connection.localAddress();
        return child.compose(started -> vertx.executeBlocking(() -> started.holds(client, port), false));
    }

    private void warnOfStranger() {
        if (!warned && !dead) {
            warned = true;
            LOG.warn(
                    "{}: its Runtime API refused a process that is not the function's own. A command that hands over to a container or to another user needs 'open-runtime-api: true'.",
                    function.name());
        }
    }

    private void handle(HttpServerRequest request) {
        Matcher result = RESULT.matcher(request.path());
        boolean post = request.method().equals(HttpMethod.POST);
        if (dead) {
            answer(request, 403);
        } else if (request.method().equals(HttpMethod.GET) && request.path().equals(NEXT)) {
            next(request.response());
        } else if (post && result.matches()) {
            ResponseReader.read(request)
                    .onSuccess(body ->
                            finish(request, result.group(1), result.group(2).equals("error"), body));
        } else if (post && request.path().equals(INIT_ERROR)) {
            ResponseReader.read(request).onSuccess(body -> {
                answer(request, 202);
                end(InvocationResult.Faulted.reported("the function failed to start", body));
            });
        } else {
            answer(request, 404);
        }
    }

    private boolean isFromWebPage(HttpServerRequest request) {
        return !(Launcher.LOOPBACK + ":" + server.actualPort()).equals(request.getHeader("Host"))
                || request.headers().contains("Origin")
                || request.headers().contains("Sec-Fetch-Site");
    }

    private void next(HttpServerResponse response) {
        if (running != null) {
            // It lost the answer to its last poll.
            sendEvent(response, running);
            return;
        }
        if (poll != null) {
            response.setStatusCode(409).end();
            return;
        }
        poll = response.closeHandler(closed -> {
            if (!dead && response.equals(poll)) {
                poll = null;
                pool.onPollClosed(this);
                awaitPoll();
            }
        });
        endAfter(IDLE_TIME, "the function was idle for ");
        pool.onIdle(this);
    }

    private void sendEvent(HttpServerResponse response, Running current) {
        Invoker.Invocation invocation = current.job.invocation();
        String trace = invocation.traceHeader();
        response.putHeader("Content-Type", "application/json")
                .putHeader("Lambda-Runtime-Aws-Request-Id", current.id)
                .putHeader("Lambda-Runtime-Deadline-Ms", Long.toString(current.deadlineMillis))
                .putHeader(
                        "Lambda-Runtime-Invoked-Function-Arn",
                        function.arn() + (invocation.qualifier() == null ? "" : ":" + invocation.qualifier()));
        if (trace != null) {
            response.putHeader("Lambda-Runtime-Trace-Id", trace);
        }
        response.end(Buffer.buffer(invocation.event()));
    }

    private void finish(HttpServerRequest request, String id, boolean failed, Buffer body) {
        Running current = running;
        if (dead || current == null || !current.id.equals(id)) {
            answer(request, 400);
            return;
        }
        running = null;
        awaitPoll();
        boolean tooLarge = body.length() > ResponseReader.MAX_BYTES;
        answer(request, tooLarge ? 413 : 202);
        current.job
                .result()
                .complete(
                        tooLarge
                                ? InvocationResult.Faulted.TOO_LARGE
                                : failed
                                        ? InvocationResult.Faulted.reported("the function failed", body)
                                        : new InvocationResult.Returned(200, body));
    }

    private static void answer(HttpServerRequest request, int status) {
        HttpServerResponse response =
                request.response().setStatusCode(status).putHeader("Content-Type", "application/json");
        response.end(
                status == 202 ? "{\"status\":\"OK\"}" : "{\"errorMessage\":\"" + response.getStatusMessage() + "\"}");
    }
}
