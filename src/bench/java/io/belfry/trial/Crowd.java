package io.belfry.trial;

import static java.util.Objects.requireNonNull;

import io.belfry.benchmark.Rig;
import io.belfry.common.wire.Params;
import io.belfry.model.Json;
import io.belfry.model.Threads;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import java.util.function.Predicate;

/** The threads of a soak, and the flows that they feed and drain. Any failed call is a finding. */
final class Crowd {
    final Calls calls;
    final Findings findings;
    final List<Flow> flows = new CopyOnWriteArrayList<>();
    private final List<Thread> senders = new ArrayList<>();
    private volatile boolean sending = true;
    private volatile boolean receiving = true;

    Crowd(Calls calls, Findings findings) {
        this.calls = calls;
        this.findings = findings;
    }

    Flow flow(String name) {
        Flow flow = new Flow(name, findings);
        flows.add(flow);
        return flow;
    }

    /** Repeats the step, with a rising number, until the sending stops. */
    void sendEvery(long millis, IntConsumer step) {
        senders.add(repeat(() -> sending, millis, step));
    }

    /** Repeats the step to the very end. */
    void every(long millis, IntConsumer step) {
        repeat(() -> receiving, millis, step);
    }

    /** Long polls, and deletes what it has taken. The test says whether it takes a message this time. */
    void consume(String queue, Flow flow, Predicate<Params> takes) {
        every(400, round -> {
            List<Params> received;
            do {
                received = calls.receive(queue, 5);
                List<Params> taken = received.stream().filter(takes).toList();
                for (Params message : taken) {
                    String body = requireNonNull(message.text("Body"));
                    flow.take(
                            opened(body), message.textMap(Rig.QUEUE_ATTRIBUTES).get("MessageGroupId"));
                }
                calls.delete(queue, taken);
            } while (received.size() == 10);
        });
    }

    /** The message, whether it came raw or in an envelope. */
    static String opened(String body) {
        return body.startsWith("{") ? Json.parse(body).path("Message").asText() : body;
    }

    boolean isSending() {
        return sending;
    }

    void stopSending() {
        sending = false;
        senders.forEach(Threads::join);
    }

    void stopReceiving() {
        receiving = false;
    }

    private Thread repeat(BooleanSupplier goesOn, long millis, IntConsumer step) {
        Thread thread = new Thread(() -> {
            for (int number = 0; goesOn.getAsBoolean(); number++) {
                try {
                    step.accept(number);
                } catch (Exception e) {
                    findings.check(!receiving, e.toString());
                }
                Calls.pause(millis);
            }
        });
        thread.setDaemon(true);
        thread.start();
        return thread;
    }
}
