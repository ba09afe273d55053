package io.belfry.trial;

import io.belfry.benchmark.Rig;
import io.belfry.testing.RawHttp;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.NetClient;
import java.io.EOFException;
import java.io.IOException;

/** Makes bare connections to a rig's server, and watches its health over one that was there first. */
final class Lines {
    static final int PATIENCE_SECONDS = 30;
    private final Rig rig;
    private final NetClient client;
    private volatile double slowestHealthSeconds;

    Lines(Rig rig, Findings findings) {
        this.rig = rig;
        this.client = rig.vertx.createNetClient();
        // On a thread of its own, so that it times the server and not the load.
        Thread probe = new Thread(() -> watchHealth(findings));
        probe.setDaemon(true);
        probe.start();
    }

    Future<Line> open() {
        return Line.open(rig, client);
    }

    /** Closes the connection afterwards. */
    static Future<Line.Answer> askOnce(Future<Line> opening, Buffer request) {
        return opening.compose(line -> line.ask(request, PATIENCE_SECONDS).onSuccess(answer -> line.close()))
                .otherwise(new Line.Answer(Line.CLOSED, 0, 0));
    }

    Line.Answer await(Buffer request) {
        return rig.run(() -> askOnce(open(), request));
    }

    /** Since this was last asked. */
    double takeSlowestHealthSeconds() {
        double slowest = slowestHealthSeconds;
        slowestHealthSeconds = 0;
        return slowest;
    }

    private void watchHealth(Findings findings) {
        try (RawHttp connection = new RawHttp(rig.url())) {
            while (rig.process().isAlive()) {
                long began = System.nanoTime();
                connection.write(Line.HEALTH.toString());
                for (String answer = ""; !answer.endsWith("ok\n"); ) {
                    String next = connection.read(1);
                    if (next.isEmpty()) {
                        throw new EOFException();
                    }
                    answer += next;
                }
                slowestHealthSeconds = Math.max(slowestHealthSeconds, Rig.secondsSince(began));
                Calls.pause(100);
            }
        } catch (IOException e) {
            Calls.pause(1000);
            findings.check(!rig.process().isAlive(), "/health stopped answering: " + e);
        }
    }
}
