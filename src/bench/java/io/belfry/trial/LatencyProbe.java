package io.belfry.trial;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.belfry.benchmark.Rig;
import io.belfry.testing.RawHttp;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Times a healthy tenant's sends, one after the other, on a blocking connection that shares nothing with other clients. */
final class LatencyProbe {
    private static final long PAUSE_MILLIS = 10;

    private final Calls calls;
    private final Findings findings;
    private final List<Double> millis = new ArrayList<>();

    LatencyProbe(Calls calls, Findings findings) {
        this.calls = calls;
        this.findings = findings;
        calls.createQueue("probe", Map.of("MessageRetentionPeriod", "60"));
    }

    /** Returns the 99th percentile of this run alone, in milliseconds. */
    double run(int seconds) throws IOException {
        String request = calls.sqsOnWire("SendMessage", "probe", out -> out.text("MessageBody", "m".repeat(1024)))
                .toString(ISO_8859_1);
        int first = millis.size();
        try (RawHttp connection = new RawHttp(calls.rig().url())) {
            for (long began = System.nanoTime(); Rig.secondsSince(began) < seconds; Calls.pause(PAUSE_MILLIS)) {
                long sent = System.nanoTime();
                connection.write(request);
                String answer = connection.readAnswer();
                millis.add(1000 * Rig.secondsSince(sent));
                findings.check(answer.startsWith("HTTP/1.1 200"), "the healthy tenant was refused");
            }
        }
        return p99Of(millis.subList(first, millis.size()));
    }

    /** Over all runs. */
    double p99() {
        return p99Of(millis);
    }

    private static double p99Of(List<Double> times) {
        return times.stream().sorted().toList().get(times.size() * 99 / 100);
    }
}
