package io.belfry.trial;

import io.belfry.benchmark.Rig;
import io.belfry.cli.client.Loops;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import java.util.ArrayDeque;
import java.util.Deque;

/** One request, over and over, on as many connections as it takes. It is used from the rig's event loop. */
final class Load {
    private static final int MAX_CONNECTIONS = 9000;
    private final Rig rig;
    private final Lines lines;
    private final Buffer request;
    private final Deque<Line> idle = new ArrayDeque<>();
    private int underWay;

    /** @param inTime the answers that came while the load lasted */
    public record Outcome(CallOutcomes all, CallOutcomes inTime, long offered) {}

    Load(Rig rig, Lines lines, Buffer request) {
        this.rig = rig;
        this.lines = lines;
        this.request = request;
    }

    /** Each client waits for its answer before it asks again. */
    Outcome closedLoop(int clients, int seconds) {
        Phase phase = new Phase(seconds);
        rig.run(() -> Loops.repeat(clients, client -> phase.isOn() ? phase.ask() : null));
        return phase.outcome();
    }

    /** Requests leave on time, however slow the answers are. */
    Outcome openLoop(double perSecond, int seconds) {
        Phase phase = new Phase(seconds);
        rig.run(() -> Loops.repeat(1, loop -> {
            while (phase.isOn()
                    && underWay < MAX_CONNECTIONS
                    && phase.offered < perSecond * Rig.secondsSince(phase.began)) {
                phase.ask();
            }
            return phase.isOn() || underWay > 0 ? rig.vertx.timer(2) : null;
        }));
        return phase.outcome();
    }

    private final class Phase {
        final long began = System.nanoTime();
        final int seconds;
        final CallOutcomes all = new CallOutcomes();
        final CallOutcomes inTime = new CallOutcomes();
        long offered;

        Phase(int seconds) {
            this.seconds = seconds;
        }

        boolean isOn() {
            return Rig.secondsSince(began) < seconds;
        }

        Future<?> ask() {
            offered++;
            underWay++;
            Line free = idle.pollLast();
            while (free != null && !free.isOpen()) {
                free = idle.pollLast();
            }
            return (free == null ? lines.open() : Future.succeededFuture(free))
                    .compose(line -> line.ask(request, Lines.PATIENCE_SECONDS).onSuccess(answer -> idle.add(line)))
                    .otherwise(new Line.Answer(Line.CLOSED, 0, 0))
                    .onSuccess(answer -> {
                        underWay--;
                        all.add(answer);
                        if (isOn()) {
                            inTime.add(answer);
                        }
                    });
        }

        Outcome outcome() {
            return new Outcome(all, inTime, offered);
        }
    }
}
