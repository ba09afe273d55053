package io.belfry.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.belfry.api.admin.Operation;
import io.belfry.cli.bench.BenchPlan;
import io.belfry.cli.bench.BenchReport;
import io.belfry.cli.bench.Benchmark;
import io.belfry.cli.bench.ProgressListener;
import io.belfry.cli.client.AwsClient;
import io.belfry.cli.client.ClientProfile;
import io.belfry.cli.client.Loops;
import io.belfry.common.wire.ClientCodec;
import io.belfry.common.wire.ListField;
import io.belfry.common.wire.MapField;
import io.belfry.common.wire.Params;
import io.belfry.common.wire.Result;
import io.belfry.common.wire.Service;
import io.belfry.model.Arn;
import io.belfry.model.Caller;
import io.belfry.model.Clock;
import io.belfry.model.Invariant;
import io.belfry.storage.PrivateFiles;
import io.belfry.testing.Ports;
import io.belfry.testing.TlsFiles;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** A server started through the launcher, as users start it, with a client and the process's own figures. */
public final class Rig implements AutoCloseable {
    static final int CONNECTIONS = 64;
    public static final List<Integer> TEN = IntStream.range(0, 10).boxed().toList();
    static final String BODY = "m".repeat(1024);
    public static final MapField QUEUE_ATTRIBUTES = MapField.flat("Attributes", "Attribute", "Name", "Value");
    public static final MapField TOPIC_ATTRIBUTES = MapField.nested("Attributes", "key", "value");

    public final Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));

    private final Path folder = Files.createTempDirectory("belfry-bench");
    private final String javaOptions;
    private final Map<String, String> environment;
    private final List<String> arguments = new ArrayList<>();
    private final Map<String, String> clientEnvironment = new HashMap<>();
    private Process process;
    private ClientProfile profile;
    private AwsClient client;

    Rig(String javaOptions, boolean tls) throws IOException {
        this(javaOptions, tls, "");
    }

    /** @param config the config file's text, for a server without TLS */
    public Rig(String javaOptions, boolean tls, String config) throws IOException {
        this(javaOptions, tls, config, Map.of());
    }

    /** @param environment what the server gets beyond this process's own */
    public Rig(String javaOptions, boolean tls, String config, Map<String, String> environment) throws IOException {
        this.javaOptions = javaOptions;
        this.environment = environment;
        arguments.addAll(List.of(
                "./belfry",
                "serve",
                "--data",
                folder + "/data",
                "--port",
                "" + Ports.free(1).get(0)));

        if (tls) {
            TlsFiles files = TlsFiles.writeTo(folder);
            arguments.addAll(List.of("--config", files.config().toString()));
            clientEnvironment.put("AWS_CA_BUNDLE", files.certificate().toString());
        } else if (!config.isEmpty()) {
            arguments.addAll(List.of(
                    "--config",
                    Files.writeString(folder.resolve("belfry.yaml"), config).toString()));
        }
        clientEnvironment.put("AWS_SHARED_CREDENTIALS_FILE", folder + "/data/credentials");
        start();
        client = new AwsClient(vertx, profile, 20_000, Clock.SYSTEM);
    }

    /** Returns the seconds until the server was ready. */
    double start() throws IOException {
        ProcessBuilder builder = new ProcessBuilder(arguments).redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment().merge("JAVA_OPTS", javaOptions, (given, own) -> given + " " + own);
        builder.environment().putAll(environment);
        long began = System.nanoTime();
        process = builder.start();
        String ready = requireNonNull(
                new BufferedReader(new InputStreamReader(process.getInputStream(), UTF_8)).readLine(), "no start");
        double seconds = secondsSince(began);
        profile = ClientProfile.find(ready.substring(ready.indexOf("http")), "default", clientEnvironment::get);
        return seconds;
    }

    void kill() {
        process.destroyForcibly().onExit().join();
    }

    public BenchReport bench(BenchPlan plan) {
        return bench(plan, line -> {});
    }

    BenchReport bench(BenchPlan plan, ProgressListener progress) {
        BenchReport report = Benchmark.run(vertx, profile, plan, progress).await();
        BenchReport.Check check = report.check();
        Invariant.check(check.lost() + check.wrong() + check.outOfOrder() == 0, check.toString());
        return report;
    }

    /** Runs calls on the client's event loop, and waits for them. */
    public <T> T run(Supplier<Future<T>> calls) {
        return Loops.onEventLoop(vertx, calls).await();
    }

    /** How many times a second the step ran, over so many runs. */
    double rate(int count, int width, IntFunction<Future<?>> step) {
        long began = System.nanoTime();
        run(() -> Loops.forEach(count, width, step));
        return count / secondsSince(began);
    }

    public Future<Params> sqs(String action, String queue, Result parameters) {
        return client.call(Service.SQS, ClientCodec.JSON, action, out -> {
            out.text(action.equals("CreateQueue") ? "QueueName" : "QueueUrl", queue);
            parameters.writeTo(out);
        });
    }

    public Future<Params> sns(String action, String topic, Result parameters) {
        return sns(action, out -> {
            out.text("Name", topic);
            out.text("TopicArn", arn("sns", topic));
            parameters.writeTo(out);
        });
    }

    public Future<Params> sns(String action, Result parameters) {
        return client.call(Service.SNS, ClientCodec.QUERY, action, parameters);
    }

    public Future<Params> publishTen(String topic) {
        return sns(
                "PublishBatch",
                topic,
                out -> out.structs(ListField.nested("PublishBatchRequestEntries"), TEN, (entry, i) -> {
                    entry.text("Id", "e" + i);
                    entry.text("Message", BODY);
                }));
    }

    public <Q, A> A admin(Operation<Q, A> operation, Q request) {
        return run(() -> client.admin(operation, request));
    }

    Future<Params> cloudWatch(String action, Result parameters) {
        return client.call(Service.CLOUDWATCH, ClientCodec.JSON, action, parameters);
    }

    public Future<Params> kms(String action, Result parameters) {
        return client.call(Service.KMS, ClientCodec.JSON, action, parameters);
    }

    public ClientProfile profile() {
        return profile;
    }

    public Process process() {
        return process;
    }

    public Path dataFolder() {
        return folder.resolve("data");
    }

    public String url() {
        return profile.endpoint().toString();
    }

    public static String arn(String service, String name) {
        return Arn.of(service, Caller.DEFAULT_REGION, Caller.DEFAULT_ACCOUNT, name)
                .toString();
    }

    public double cpuSeconds() {
        return process.info().totalCpuDuration().orElseThrow().toNanos() / 1e9;
    }

    public long peakResidentMegabytes() throws IOException {
        return status("VmHWM") / 1024;
    }

    /** A figure of the kernel's about the process. Linux only. */
    public long status(String name) throws IOException {
        String status = Files.readString(Path.of("/proc/" + process.pid() + "/status"));
        return Long.parseLong(status.replaceAll("(?s).*" + name + ":\\s*(\\d+).*", "$1"));
    }

    public static double secondsSince(long nanos) {
        return (System.nanoTime() - nanos) / 1e9;
    }

    @Override
    public void close() {
        kill();
        vertx.close().await();
        PrivateFiles.deleteFolder(folder);
    }
}
