package io.belfry.benchmark;

import static io.belfry.cli.bench.BenchPlan.Workload.BODY_FILTER;
import static io.belfry.cli.bench.BenchPlan.Workload.FANOUT;
import static io.belfry.cli.bench.BenchPlan.Workload.FILTER;
import static io.belfry.cli.bench.BenchPlan.Workload.QUEUE;
import static io.belfry.cli.bench.BenchPlan.Workload.UNSIGNED_ENVELOPE;

import io.belfry.cli.bench.BenchPlan;
import io.belfry.cli.bench.BenchPlan.Workload;
import io.belfry.cli.bench.BenchReport;
import io.belfry.common.wire.ClientCodec;
import java.io.IOException;
import java.time.Duration;

/** Times the shapes of traffic that plain 1 KiB bodies do not cover, each as a ratio to its plain counterpart. */
public final class Width {
    private record Shape(Workload workload, int batch, int bytes, boolean json, int attributes, ClientCodec codec) {
        static Shape plain(Workload workload, int batch) {
            return new Shape(workload, batch, 1024, false, 0, ClientCodec.JSON);
        }

        BenchPlan plan(int warmup) {
            int subscriptions = workload.isFiltered() ? 1000 : 10;
            return new BenchPlan(
                    workload,
                    batch,
                    bytes,
                    json,
                    attributes,
                    subscriptions,
                    Rig.CONNECTIONS,
                    Duration.ofSeconds(warmup),
                    Duration.ofSeconds(4),
                    0,
                    codec,
                    false);
        }
    }

    private Width() {}

    public static void main(String[] arguments) throws IOException {
        try (Rig rig = new Rig("", false)) {
            rig.bench(Shape.plain(QUEUE, 10).plan(20));
            double batch = row(rig, "queue, batches of 10", Shape.plain(QUEUE, 10), 0);
            row(rig, "  JSON bodies", new Shape(QUEUE, 10, 1024, true, 0, ClientCodec.JSON), batch);
            row(rig, "  ten attributes", new Shape(QUEUE, 10, 1024, false, 10, ClientCodec.JSON), batch);
            row(rig, "  over Query", new Shape(QUEUE, 10, 1024, false, 0, ClientCodec.QUERY), batch);
            row(rig, "  JSON bodies over Query", new Shape(QUEUE, 10, 1024, true, 0, ClientCodec.QUERY), batch);
            row(rig, "  JSON bodies of 100 B", new Shape(QUEUE, 10, 100, true, 0, ClientCodec.JSON), batch);
            row(rig, "  JSON bodies of 64 KiB", new Shape(QUEUE, 10, 64 << 10, true, 0, ClientCodec.JSON), batch);
            double single = row(rig, "queue, one a call", Shape.plain(QUEUE, 1), 0);
            row(rig, "  JSON bodies of 1 MiB", new Shape(QUEUE, 1, 1 << 20, true, 0, ClientCodec.JSON), single);
            double fanout = row(rig, "fan-out to 10 queues", Shape.plain(FANOUT, 1), 0);
            row(rig, "  PublishBatch", Shape.plain(FANOUT, 10), fanout);
            row(rig, "  JSON bodies", new Shape(FANOUT, 1, 1024, true, 0, ClientCodec.JSON), fanout);
            row(rig, "  ten attributes", new Shape(FANOUT, 1, 1024, false, 10, ClientCodec.JSON), fanout);
            row(rig, "  unsigned envelopes", Shape.plain(UNSIGNED_ENVELOPE, 1), fanout);
            double filter =
                    row(rig, "1,000 attribute filters", new Shape(FILTER, 1, 1024, true, 0, ClientCodec.JSON), 0);
            row(rig, "  body filters", Shape.plain(BODY_FILTER, 1), filter);
            System.out.println("peak resident MB: " + rig.peakResidentMegabytes());
            try (Rig tls = new Rig("", true)) {
                tls.bench(Shape.plain(QUEUE, 10).plan(20));
                row(tls, "TLS: queue, batches of 10", Shape.plain(QUEUE, 10), batch);
                row(tls, "TLS: queue, one a call", Shape.plain(QUEUE, 1), single);
            }
        }
    }

    /** Returns the rate. The server's CPU is taken over the whole run, set-up and draining included. */
    private static double row(Rig rig, String name, Shape shape, double plainRate) {
        BenchPlan plan = shape.plan(6);
        double cpuBefore = rig.cpuSeconds();
        BenchReport report = rig.bench(plan);
        double micros = (rig.cpuSeconds() - cpuBefore) * 1e6 / report.check().acknowledged() / plan.copies();
        double rate = shape.workload.isFiltered() ? report.sentPerSecond() : report.receivedPerSecond();
        System.out.printf(
                "%-28s %,8.0f/s %7.1f MB/s %9.1f us of server CPU %s%s%n",
                name,
                rate,
                rate * shape.bytes / 1e6,
                micros,
                plainRate == 0 ? "" : String.format("%5.2fx", rate / plainRate),
                report.firstError() == null ? "" : " " + report.firstError());
        return rate;
    }
}
