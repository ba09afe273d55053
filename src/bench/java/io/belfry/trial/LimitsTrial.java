package io.belfry.trial;

import static java.util.Objects.requireNonNull;

import io.belfry.benchmark.Rig;
import io.belfry.model.Invariant;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Tries the stated limits on servers with a heap of 256 MB: each at its edge, and then by many clients at once. */
public final class LimitsTrial {
    private static final double HEALTH_SECONDS = 5;

    /** Short waits, to keep the trial short. */
    private static final String CONFIG = """
            shards: 2
            limits: {slow-client-seconds: 5}
            delivery: {timeout-seconds: 4}
            functions: {deaf: {endpoint: "http://127.0.0.1:%d"}}
            """;

    private interface Part {
        void run(Calls calls, Lines lines, Findings findings);
    }

    private LimitsTrial() {}

    /** @param arguments the parts to run; all by default */
    public static void main(String[] arguments) throws IOException {
        Map<String, Part> parts = new LinkedHashMap<>();
        parts.put("edges", (calls, lines, findings) -> new Edges(calls, lines, findings).run());
        parts.put("sends", throng(Throngs::largeSends));
        parts.put("receives", throng(Throngs::largeReceives));
        parts.put("swollen", throng(Throngs::swollenReceives));
        parts.put("hanging", throng(Throngs::hangingEndpoints));
        parts.put("functions", throng(Throngs::hangingFunctions));
        parts.put("fan-out", throng(Throngs::largeFanOut));
        parts.put("endless", throng(Throngs::endlessAnswers));
        parts.put("polls", throng(Throngs::longPolls));
        parts.put("abandoned", throng(Throngs::abandonedPolls));
        parts.put("slow", throng(Throngs::slowSenders));
        Findings findings = new Findings();
        for (String name : arguments.length == 0 ? List.copyOf(parts.keySet()) : List.of(arguments)) {
            run(name, requireNonNull(parts.get(name), () -> "The parts are " + parts.keySet()), findings);
        }
        findings.exit();
    }

    private static Part throng(Consumer<Throngs> part) {
        return (calls, lines, findings) -> part.accept(new Throngs(calls, lines, findings));
    }

    private static void run(String name, Part part, Findings findings) throws IOException {
        try (ServerSocket deaf = new ServerSocket(0, 1000, InetAddress.getLoopbackAddress());
                Rig rig = new Rig("-Xmx256m", false, CONFIG.formatted(deaf.getLocalPort()))) {
            Calls calls = new Calls(rig);
            Lines lines = new Lines(rig, findings);
            try {
                part.run(calls, lines, findings);
                checkRecovery(calls);
                double health = lines.takeSlowestHealthSeconds();
                System.out.printf(
                        "  %s: /health took at most %.2f s; peak resident %d MB%n",
                        name, health, rig.peakResidentMegabytes());
                findings.check(health < HEALTH_SECONDS, name + ": /health was slow");
            } catch (Exception e) {
                Calls.pause(500);
                findings.add(name + ": "
                        + (rig.process().isAlive()
                                ? e
                                : "the server exited with " + rig.process().exitValue()));
            }
        }
    }

    /** Every budget must have been given back. */
    private static void checkRecovery(Calls calls) {
        calls.createQueue("after", Map.of());
        String body = "m".repeat(1 << 20);
        calls.sqs("SendMessage", "after", out -> out.text("MessageBody", body));
        Invariant.check(body.equals(calls.receive("after", 5).get(0).text("Body")), "the message came back changed");
    }
}
