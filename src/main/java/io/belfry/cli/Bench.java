package io.belfry.cli;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.belfry.broker.queue.QueueLimits;
import io.belfry.cli.bench.BenchPlan;
import io.belfry.cli.bench.BenchPlan.Workload;
import io.belfry.cli.bench.BenchReport;
import io.belfry.cli.bench.Benchmark;
import io.belfry.common.wire.ClientCodec;
import io.belfry.model.Json;
import io.belfry.model.Printable;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "bench",
        sortOptions = false,
        description = {
            "Measures a running server through its public APIs, and checks that no acknowledged message is lost.",
            "It makes its own queues and topic, and deletes them afterwards. Exit 1 if the check fails."
        })
final class Bench implements Callable<Integer> {
    private static final int LEAST_BODY_BYTES = 64;

    @Parameters(
            paramLabel = "WORKLOAD",
            arity = "0..1",
            description = "queue (the default), fifo, fanout, envelope, unsigned-envelope, filter or body-filter.")
    String workload = "queue";

    @Option(names = "--seconds", paramLabel = "N", description = "How long to measure. Default: ${DEFAULT-VALUE}.")
    int seconds = 10;

    @Option(
            names = "--warmup",
            paramLabel = "N",
            description = "Seconds of load before that. Default: ${DEFAULT-VALUE}.")
    int warmup = 10;

    @Option(
            names = "--backlog",
            paramLabel = "N",
            description = "In place of a timed run: send N messages, then receive them.")
    int backlog;

    @Option(
            names = "--batch",
            paramLabel = "N",
            description = "Messages in one call, 1 to 10. Default: ${DEFAULT-VALUE}.")
    int batch = 1;

    @Option(names = "--size", paramLabel = "BYTES", description = "Of a body. Default: ${DEFAULT-VALUE}.")
    int size = 1024;

    @Option(
            names = "--json-bodies",
            description = "Bodies of JSON with quotes and non-ASCII text, in place of letters.")
    boolean jsonBodies;

    @Option(
            names = "--attributes",
            paramLabel = "N",
            description = "Message attributes, 0 to 10. Default: ${DEFAULT-VALUE}.")
    int attributes;

    @Option(
            names = "--subscriptions",
            paramLabel = "N",
            description = "Of the topic. Default: 10, or 1000 with filters.")
    @Nullable
    Integer subscriptions;

    @Option(
            names = "--connections",
            paramLabel = "N",
            description = "Half send and half receive. Default: ${DEFAULT-VALUE}.")
    int connections = 64;

    @Option(names = "--query", description = "Call SQS over the older Query protocol.")
    boolean query;

    @Option(names = "--kms", description = "Give the topic and each queue a KMS key of its own.")
    boolean kms;

    @Mixin
    ClientOptions client = new ClientOptions();

    @Spec
    @SuppressWarnings("NullAway.Init")
    CommandSpec spec;

    @Override
    public Integer call() {
        BenchPlan plan = plan();
        PrintWriter out = spec.commandLine().getOut();
        BenchReport report = client.withServer((vertx, profile) ->
                Benchmark.run(vertx, profile, plan, spec.commandLine().getErr()::println));
        ObjectNode figures = figures(report);
        if (client.json) {
            out.println(Json.write(figures));
        } else {
            figures.properties()
                    .forEach(row -> out.printf(
                            "%-20s %s%n",
                            row.getKey().replace('_', ' '),
                            Printable.of(row.getValue().asText())));
        }
        return report.check().isClean() ? 0 : 1;
    }

    private static ObjectNode figures(BenchReport report) {
        BenchReport.Check check = report.check();
        ObjectNode figures = Json.object()
                .put("sent_per_second", Math.round(report.sentPerSecond()))
                .put("received_per_second", Math.round(report.receivedPerSecond()))
                .put("ack_ms_p50", Math.round(report.medianAckMillis() * 100) / 100.0)
                .put("ack_ms_p99", Math.round(report.p99AckMillis() * 100) / 100.0)
                .put("acknowledged", check.acknowledged())
                .put("lost", check.lost())
                .put("duplicates", check.duplicates())
                .put("wrong", check.wrong())
                .put("out_of_order", check.outOfOrder())
                .put("errors", check.errors());
        return report.firstError() == null ? figures : figures.put("first_error", report.firstError());
    }

    private BenchPlan plan() {
        Workload chosen = Arrays.stream(Workload.values())
                .filter(each -> each.name().replace('_', '-').equalsIgnoreCase(workload))
                .findFirst()
                .orElseThrow(() -> new ParameterException(spec.commandLine(), "Unknown workload: " + workload));
        return new BenchPlan(
                chosen,
                within("--batch", batch, 1, QueueLimits.MAX_BATCH_ENTRIES),
                within("--size", size, LEAST_BODY_BYTES, QueueLimits.MAX_MESSAGE_BYTES),
                jsonBodies,
                // The attribute that the filters read counts against the limit too.
                within("--attributes", attributes, 0, QueueLimits.MAX_ATTRIBUTES - (chosen == Workload.FILTER ? 1 : 0)),
                within(
                        "--subscriptions",
                        requireNonNullElse(subscriptions, chosen.isFiltered() ? 1000 : 10),
                        1,
                        chosen.isFiltered() ? 1_000_000 : 1000),
                within("--connections", connections, 2, 10_000),
                Duration.ofSeconds(within("--warmup", warmup, 0, 3600)),
                Duration.ofSeconds(within("--seconds", seconds, 1, 3600)),
                within("--backlog", backlog, 0, 1_000_000_000),
                query ? ClientCodec.QUERY : ClientCodec.JSON,
                kms);
    }

    private int within(String option, int value, int least, int most) {
        if (value < least || value > most) {
            throw new ParameterException(spec.commandLine(), option + " must be from " + least + " to " + most + ".");
        }
        return value;
    }
}
