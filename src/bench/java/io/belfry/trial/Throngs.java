package io.belfry.trial;

import io.belfry.benchmark.Rig;
import io.belfry.cli.client.Loops;
import io.belfry.common.wire.ClientCodec;
import io.belfry.common.wire.ListField;
import io.belfry.common.wire.Output;
import io.belfry.common.wire.Service;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;

/** Many clients or endpoints at once, each at a limit. Some may be refused; the server must go on. */
final class Throngs {
    private static final int MIB = 1 << 20;
    private static final Map<String, String> WIDE = Map.of("MaximumMessageSize", "" + MIB);
    private final Rig rig;
    private final Calls calls;
    private final Lines lines;
    private final Findings findings;

    Throngs(Calls calls, Lines lines, Findings findings) {
        this.rig = calls.rig();
        this.calls = calls;
        this.lines = lines;
        this.findings = findings;
    }

    void largeSends() {
        calls.createQueue("large", Map.of());
        Buffer send = calls.sqsOnWire("SendMessage", "large", out -> out.text("MessageBody", "m".repeat(MIB)));
        CallOutcomes sends = atOnce("500 send 1 MiB", 500, send, line -> line, 200, 503);
        findings.check(
                calls.count("large") == sends.count(200), "the queue does not hold exactly what was acknowledged");
        atOnce(
                "200 send 5 MiB",
                200,
                calls.sqsOnWire("ListQueues", "large", out -> out.text("Padding", "é".repeat(5 * MIB / 2 - 100))),
                line -> line,
                200,
                503,
                Line.CLOSED);
        atOnce(
                "3,000 send 60 KiB",
                3000,
                calls.sqsOnWire("SendMessage", "large", out -> out.text("MessageBody", "m".repeat(60 << 10))),
                line -> line,
                200,
                503,
                Line.CLOSED);
    }

    void largeReceives() {
        calls.createQueue("large", Map.of());
        rig.run(() -> Loops.forEach(
                40, 4, i -> rig.sqs("SendMessage", "large", out -> out.text("MessageBody", "m".repeat(MIB)))));
        Buffer receive = calls.sqsOnWire("ReceiveMessage", "large", Throngs::tenAndLeaveThem);
        atOnce("300 receive 10 x 1 MiB", 300, receive, line -> line, 200, 503);
        atOnce("  and do not read", 300, receive, line -> line.deafFor(8), 200, 503, Line.CLOSED);
        findings.check(calls.count("large") == 40, "messages were lost with their connections");
    }

    /** Each quotation mark takes seven bytes in an envelope inside XML. */
    void swollenReceives() {
        calls.createTopic("swollen", WIDE);
        calls.createQueue("swollen", Map.of());
        calls.subscribeQueue("swollen", "swollen", Map.of());
        calls.createQueue("raw", Map.of());
        for (int i = 0; i < 20; i++) {
            calls.sns("Publish", "swollen", out -> out.text("Message", "\"".repeat(MIB / 2 - 2048)));
            calls.sqs("SendMessage", "raw", out -> out.text("MessageBody", "\"".repeat(MIB)));
        }
        for (String queue : List.of("swollen", "raw")) {
            Buffer receive = calls.onWire(
                    Service.SQS,
                    ClientCodec.QUERY,
                    "ReceiveMessage",
                    ClientCodec.QUERY.request(Service.SQS, "ReceiveMessage", out -> {
                        out.text("QueueUrl", queue);
                        tenAndLeaveThem(out);
                    }));
            CallOutcomes tally =
                    atOnce("50 receive quotes as XML, " + queue, 50, receive, line -> line, 200, 503, Line.CLOSED);
            findings.check(tally.takenBytes() > 6 * MIB, "nobody got the messages");
        }
    }

    /** A topic with HTTP subscribers takes at most 256 KiB. */
    void hangingEndpoints() {
        Endpoints endpoints = new Endpoints(rig);
        AtomicInteger posts = new AtomicInteger();
        for (int topic = 0; topic < 8; topic++) {
            String name = "hangs-" + topic;
            calls.createTopic(name, Map.of());
            for (int i = 0; i < 40; i++) {
                endpoints.subscribe(name, name + "-" + i, Map.of(), (request, body) -> posts.incrementAndGet());
            }
        }
        for (int i = 0; i < 40; i++) {
            calls.sns("Publish", "hangs-" + i % 8, out -> out.text("Message", "\"".repeat(MIB / 4)));
        }

        Calls.pause(9000);
        System.out.printf("%-38s %d attempts%n", "40 x 256 KiB to 320 hanging endpoints", posts.get());
        findings.check(posts.get() > 0, "nothing was posted");
    }

    /** The function's endpoint takes connections and reads nothing. */
    void hangingFunctions() {
        for (int topic = 0; topic < 100; topic++) {
            String name = "calls-" + topic;
            calls.createTopic(name, WIDE);
            calls.subscribe(name, "lambda", Rig.arn("lambda", "function") + ":deaf", Map.of());
            calls.sns("Publish", name, out -> out.text("Message", "\"".repeat(MIB / 3) + "m".repeat(MIB / 3 * 2)));
        }
        Calls.pause(5000);
        System.out.printf("%-38s acknowledged%n", "1 MiB to 100 hanging functions");
    }

    /** The body has half a million values for the filters to read. */
    void largeFanOut() {
        calls.createTopic("wide", WIDE);
        for (int i = 0; i < 100; i++) {
            calls.createQueue("wide-" + i, Map.of());
            calls.subscribeQueue(
                    "wide", "wide-" + i, Map.of("FilterPolicyScope", "MessageBody", "FilterPolicy", "{\"a\":[1]}"));
        }
        Buffer publish = calls.snsOnWire(
                "Publish", "wide", out -> out.text("Message", "{\"a\":[" + "0,".repeat(MIB / 2 - 2048) + "1]}"));
        CallOutcomes tally =
                atOnce("100 publish 1 MiB to 100 queues", 100, publish, line -> line, 200, 503, Line.CLOSED);
        Awaitility.await()
                .atMost(Duration.ofMinutes(1))
                .until(() -> IntStream.range(0, 100).allMatch(i -> calls.count("wide-" + i) == tally.count(200)));
    }

    void endlessAnswers() {
        Endpoints endpoints = new Endpoints(rig);
        calls.createTopic("talks", Map.of());
        AtomicInteger cutOff = new AtomicInteger();
        Buffer piece = Buffer.buffer(new byte[64 << 10]);
        for (int i = 0; i < 100; i++) {
            boolean inHead = i % 2 == 0;
            endpoints.subscribe("talks", "talks-" + i, Calls.RAW, (request, body) -> {
                request.connection().closeHandler(closed -> cutOff.incrementAndGet());
                request.response().setChunked(true).putHeader("a", inHead ? "h".repeat(MIB) : "h");
                Loops.repeat(1, loop -> request.response().write(piece));
            });
        }
        calls.sns("Publish", "talks", out -> out.text("Message", "m"));
        Calls.pause(2000);
        System.out.printf("%-38s %d cut off%n", "100 endpoints answer without end", cutOff.get());
        findings.check(cutOff.get() == 100, "an endless answer was read on");
    }

    void longPolls() {
        calls.createQueue("silent", Map.of());
        Buffer poll = calls.sqsOnWire("ReceiveMessage", "silent", out -> out.number("WaitTimeSeconds", 20));
        CallOutcomes polls = atOnce("10,500 long polls", 10_500, poll, line -> line, 200, 503, Line.CLOSED);
        findings.check(polls.count(200) > 9900 && polls.count(200) <= 10_000, "the limit is not 10,000 connections");
        Buffer bloated = calls.sqsOnWire("ReceiveMessage", "silent", out -> {
            out.number("WaitTimeSeconds", 3);
            out.texts(ListField.flat("MessageAttributeNames", "Name"), Collections.nCopies(3500, "a"));
        });
        atOnce("2,000 with 3,500 parameters", 2000, bloated, line -> line, 200, 503);
    }

    /** They are not bounded by the number of connections, since each leaves at once. */
    void abandonedPolls() {
        calls.createQueue("silent", Map.of());
        Buffer poll = calls.sqsOnWire("ReceiveMessage", "silent", out -> out.number("WaitTimeSeconds", 20));
        rig.run(() -> Loops.forEach(
                20_000,
                200,
                i -> lines.open().compose(line -> {
                    line.ask(poll, 1);
                    return rig.vertx.timer(20).onSuccess(later -> line.close());
                })));
        try {
            double heap = Vitals.liveHeapMegabytes(rig);
            System.out.printf("%-38s %.0f MB of heap%n", "20,000 abandoned long polls", heap);
            findings.check(heap < 40, "abandoned polls stay in memory");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void slowSenders() {
        String head = "POST / HTTP/1.1\r\nHost: localhost\r\n";
        atOnce(
                "3,000 stall in 15 KiB of headers",
                3000,
                Buffer.buffer(head + "a:b\r\n".repeat(3000)),
                line -> line,
                408,
                503,
                Line.CLOSED);
        atOnce(
                "500 stall in a body of 5 MiB",
                500,
                Buffer.buffer(head + "Content-Length: " + 5 * MIB + "\r\n\r\n" + "b".repeat(MIB)),
                line -> line,
                408,
                503,
                Line.CLOSED);
    }

    private static void tenAndLeaveThem(Output out) {
        out.number("MaxNumberOfMessages", 10);
        out.number("VisibilityTimeout", 0);
    }

    private CallOutcomes atOnce(
            String name, int clients, Buffer request, UnaryOperator<Line> manner, Integer... allowed) {
        CallOutcomes tally = new CallOutcomes();
        List<Future<?>> asked = new ArrayList<>();
        // In waves, or this process would open them all before it sent anything.
        rig.run(() -> Loops.forEach(clients, 500, i -> {
                    Future<Line> opening = lines.open();
                    asked.add(Lines.askOnce(opening.map(manner), request).onSuccess(tally::add));
                    return opening.otherwiseEmpty();
                })
                .compose(sent -> Future.all(asked)));
        System.out.printf("%-38s %s%n", name, tally);
        findings.check(tally.hasOnly(allowed), name + " got " + tally);
        findings.check(allowed[0] != 200 || tally.count(200) > 0, name + " got nothing done");
        return tally;
    }
}
