package io.belfry.trial;

import io.belfry.benchmark.Rig;
import io.belfry.cli.client.Loops;
import io.belfry.model.Invariant;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/**
 * Measures what a server can do, and then offers it ten times that. A small machine cannot offer ten times the usual
 * rate, so the capacity is lowered: by a slow disk, or by RSA signatures. One part raises the concurrency instead.
 */
public final class Overload {
    private static final int CAPACITY_SECONDS = 4;
    private static final int OVERLOAD_SECONDS = 10;
    private static final double LEAST_GOODPUT = 0.5;
    private static final int MOST_RESIDENT_MEGABYTES = 512;
    private static final double HEALTH_SECONDS = 2;
    private static final double RECOVERY_SECONDS = 8;

    private final Findings findings = new Findings();

    /** @param work what the answers achieved, in any unit */
    private record Part(
            String name,
            Map<String, String> environment,
            Function<Calls, Buffer> prepare,
            int clients,
            ToLongFunction<CallOutcomes> work,
            boolean openLoop) {}

    private Overload() {}

    /** @param arguments the parts to run; all by default */
    public static void main(String[] arguments) throws IOException {
        Map<String, String> slowDisk = Map.of("LD_PRELOAD", buildSlowSync().toString());
        ToLongFunction<CallOutcomes> acknowledged = tally -> tally.count(200);
        Overload overload = new Overload();
        for (Part part : List.of(
                new Part("slow-disk", slowDisk, calls -> sendOf(calls, 16 << 10), 1000, acknowledged, true),
                new Part("large", slowDisk, calls -> sendOf(calls, 1 << 20), 16, acknowledged, true),
                new Part("signatures", Map.of(), Overload::signedReceive, 16, tally -> tally.takenBytes() >> 10, true),
                new Part("connections", Map.of(), calls -> sendOf(calls, 1024), 64, acknowledged, false))) {
            if (arguments.length == 0 || List.of(arguments).contains(part.name)) {
                overload.run(part);
            }
        }
        overload.findings.exit();
    }

    private void run(Part part) throws IOException {
        try (Rig rig = new Rig("", false, "", part.environment)) {
            Calls calls = new Calls(rig);
            calls.createQueue("load", Map.of());
            Buffer request = part.prepare.apply(calls);
            Lines lines = new Lines(rig, findings);
            Load load = new Load(rig, lines, request);
            load.closedLoop(part.clients, 3);
            CallOutcomes usual = load.closedLoop(part.clients, CAPACITY_SECONDS).inTime();
            double capacity = (double) usual.count(200) / CAPACITY_SECONDS;
            long before = calls.count("load");
            lines.takeSlowestHealthSeconds();

            long began = System.nanoTime();
            Load.Outcome over = part.openLoop
                    ? load.openLoop(10 * capacity, OVERLOAD_SECONDS)
                    : load.closedLoop(100 * part.clients, OVERLOAD_SECONDS);
            Line.Answer next = lines.await(request);
            double recovery = Rig.secondsSince(began) - OVERLOAD_SECONDS;
            double goodput = (double) part.work.applyAsLong(over.inTime())
                    / OVERLOAD_SECONDS
                    * CAPACITY_SECONDS
                    / part.work.applyAsLong(usual);
            double health = lines.takeSlowestHealthSeconds();
            long resident = rig.peakResidentMegabytes();

            System.out.printf(
                    "%-12s capacity %,.0f calls/s; offered %.1f times that; goodput %.2f of it%n",
                    part.name, capacity, over.offered() / capacity / OVERLOAD_SECONDS, goodput);
            System.out.printf(
                    "  %s%n  /health within %.2f s; recovered after %.1f s; peak resident %d MB%n",
                    over.all(), health, recovery, resident);
            findings.check(over.all().hasOnly(200, 503), part.name + ": an answer was neither success nor throttling");
            findings.check(goodput >= LEAST_GOODPUT, part.name + ": goodput collapsed");
            findings.check(health < HEALTH_SECONDS, part.name + ": /health was slow");
            findings.check(next.status() == 200 && recovery < RECOVERY_SECONDS, part.name + ": recovery was slow");
            findings.check(resident < MOST_RESIDENT_MEGABYTES, part.name + ": too much memory");
            long added = calls.count("load") - before;
            findings.check(
                    added == (part.name.equals("signatures") ? 0 : over.all().count(200) + 1),
                    part.name + ": the queue does not hold exactly what was acknowledged");
        }
    }

    private static Buffer sendOf(Calls calls, int bytes) {
        return calls.sqsOnWire("SendMessage", "load", out -> out.text("MessageBody", "m".repeat(bytes)));
    }

    /** An envelope is signed as it is first received. */
    private static Buffer signedReceive(Calls calls) {
        calls.createTopic("load", Map.of());
        calls.subscribeQueue("load", "load", Map.of());
        calls.rig().run(() -> Loops.forEach(10_000, 32, i -> calls.rig().publishTen("load")));
        return calls.sqsOnWire("ReceiveMessage", "load", out -> {
            out.number("MaxNumberOfMessages", 10);
            out.number("VisibilityTimeout", 600);
        });
    }

    /** Each sync then takes a quarter of a second. */
    private static Path buildSlowSync() throws IOException {
        Path library = Files.createTempFile("slow-sync", ".so");
        library.toFile().deleteOnExit();
        Process compiler = new ProcessBuilder(
                        "cc",
                        "-shared",
                        "-fPIC",
                        "-DMICROSECONDS=250000",
                        "-o",
                        library.toString(),
                        "bench/slow-sync.c")
                .inheritIO()
                .start();
        Invariant.check(compiler.onExit().join().exitValue() == 0, "cc could not build bench/slow-sync.c");
        return library;
    }
}
