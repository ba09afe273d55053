package io.belfry.benchmark;

import io.belfry.cli.bench.BenchPlan;
import io.belfry.cli.bench.BenchPlan.Workload;
import io.belfry.cli.bench.BenchReport;
import io.belfry.cli.bench.ProgressListener;
import io.belfry.cli.client.Loops;
import io.belfry.common.wire.ClientCodec;
import io.belfry.common.wire.JsonCodec;
import io.belfry.common.wire.ListField;
import io.belfry.common.wire.Params;
import io.belfry.common.wire.Result;
import io.belfry.model.Invariant;
import io.vertx.core.Future;
import io.vertx.core.http.HttpServer;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/** Times the server with a lot of something against the same server with little of it. Messages get a heap of 256 MB. */
public final class Growth {
    private static final ListField ENTRIES = ListField.flat("Entries", "Entry");
    private static final ListField MESSAGES = ListField.flat("Messages", "Message");

    private final Rig rig;
    private long nextId;

    private Growth(Rig rig) {
        this.rig = rig;
    }

    /** Runs the named parts, or all of them. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        for (String part : arguments.length > 0
                ? arguments
                : new String[] {
                    "subscriptions",
                    "backlog",
                    "retries",
                    "idle",
                    "blocked-group",
                    "in-flight",
                    "listings",
                    "kept",
                    "doctor",
                    "traces"
                }) {
            boolean ofSettings = List.of("subscriptions", "listings", "doctor").contains(part);
            try (Rig rig = new Rig(ofSettings ? "" : "-Xmx256m", false, Kept.CONFIG)) {
                Growth growth = new Growth(rig);
                switch (part) {
                    case "subscriptions" -> growth.subscriptions();
                    case "backlog" -> growth.backlog();
                    case "retries" -> growth.retries();
                    case "idle" -> growth.idle();
                    case "blocked-group" -> growth.blockedGroup();
                    case "in-flight" -> growth.inFlight();
                    case "listings" -> growth.listings();
                    case "kept" -> new Kept(rig).million();
                    case "doctor" -> new Kept(rig).doctor();
                    case "traces" -> Kept.traces(rig);
                    default -> throw new IllegalArgumentException("No such part: " + part);
                }
                System.out.printf("  (%s: peak resident %d MB)%n", part, rig.peakResidentMegabytes());
            }
        }
    }

    private static BenchPlan plan(Workload workload, int batch, int subscriptions, int warmup, int backlog) {
        return new BenchPlan(
                workload,
                batch,
                1024,
                false,
                0,
                subscriptions,
                Rig.CONNECTIONS,
                Duration.ofSeconds(warmup),
                Duration.ofSeconds(6),
                backlog,
                ClientCodec.JSON,
                false);
    }

    private static void compare(String what, double little, double much) {
        System.out.printf("%s: %,.0f/s, then %,.0f/s: %.2fx%n", what, little, much, much / little);
    }

    private void subscriptions() {
        rig.bench(plan(Workload.FILTER, 1, 1000, 15, 0));
        compare(
                "publishing with 1,000 and 100,000 filtered subscriptions",
                rig.bench(plan(Workload.FILTER, 1, 1000, 4, 0)).sentPerSecond(),
                rig.bench(plan(Workload.FILTER, 1, 100_000, 4, 0)).sentPerSecond());
    }

    private void backlog() {
        BenchReport usual = rig.bench(plan(Workload.QUEUE, 10, 1, 25, 0));
        BenchReport large = rig.bench(plan(Workload.QUEUE, 10, 1, 0, 10_000_000), new ProgressListener() {
            @Override
            public void tell(String line) {}

            @Override
            public Future<?> backlogSent() {
                return rig.vertx.executeBlocking(() -> {
                    System.out.printf(
                            "ten million messages: peak resident %d MB while filling%n", rig.peakResidentMegabytes());
                    rig.kill();
                    System.out.printf("ten million messages: ready %.1f s after kill -9%n", rig.start());
                    return null;
                });
            }
        });
        compare("the usual rate, and filling with ten million", usual.sentPerSecond(), large.sentPerSecond());
        compare("the usual rate, and draining ten million", usual.receivedPerSecond(), large.receivedPerSecond());
    }

    private void retries() throws IOException, InterruptedException {
        AtomicInteger status = new AtomicInteger(200);
        AtomicLong posts = new AtomicLong();
        CompletableFuture<String> token = new CompletableFuture<>();
        HttpServer sink = rig.vertx
                .createHttpServer()
                .requestHandler(request -> request.body().onSuccess(body -> {
                    if (!token.isDone()) {
                        token.complete(JsonCodec.read(body.getBytes()).text("Token"));
                    }
                    request.response().setStatusCode(status.get()).end();
                    posts.incrementAndGet();
                }));
        int port = sink.listen(0, "127.0.0.1").await().actualPort();
        int delaySeconds = 60;
        String policy = "{\"healthyRetryPolicy\":{\"minDelayTarget\":%d,\"maxDelayTarget\":%d,\"numRetries\":10}}"
                .formatted(delaySeconds, delaySeconds);
        rig.run(() -> rig.sns("CreateTopic", "t", out -> {})
                .compose(made -> rig.sns("Subscribe", "t", out -> {
                    out.text("Protocol", "http");
                    out.text("Endpoint", "http://127.0.0.1:" + port + "/");
                    out.textMap(Rig.TOPIC_ATTRIBUTES, Map.of("RawMessageDelivery", "true", "DeliveryPolicy", policy));
                })));
        String confirmation = token.join();
        rig.run(() -> rig.sns("ConfirmSubscription", "t", out -> out.text("Token", confirmation)));
        deliver(500_000, posts);
        double usual = deliver(300_000, posts);
        status.set(503);
        deliver(1_000_000, posts);
        rig.kill();
        // So that every retry is due, and the rate is the server's and not the schedule's.
        TimeUnit.SECONDS.sleep(delaySeconds);
        status.set(200);
        posts.set(0);
        System.out.printf("a million pending retries: ready %.1f s after kill -9%n", rig.start());
        compare(
                "the usual rate, and draining a million retries",
                usual,
                rateUntil(posts, 1_000_000, System.nanoTime()));
    }

    private double deliver(int count, AtomicLong posts) throws InterruptedException {
        posts.set(0);
        long began = System.nanoTime();
        rig.rate(count / 10, 8, call -> rig.publishTen("t"));
        return rateUntil(posts, count, began);
    }

    private static double rateUntil(AtomicLong posts, int count, long began) throws InterruptedException {
        while (posts.get() < count) {
            Invariant.check(Rig.secondsSince(began) < 600, "only " + posts + " posts arrived");
            TimeUnit.MILLISECONDS.sleep(20);
        }
        return count / Rig.secondsSince(began);
    }

    private void idle() throws InterruptedException {
        int count = 10_000;
        rig.rate(count, Rig.CONNECTIONS, i -> rig.sqs("CreateQueue", "q" + i, out -> {}));
        Future<Void> polls = Loops.onEventLoop(
                rig.vertx,
                () -> Loops.forEach(count, Rig.CONNECTIONS, i -> {
                    rig.sqs("ReceiveMessage", "q" + i, out -> out.number("WaitTimeSeconds", 20))
                            .onFailure(fault -> System.out.println(fault));
                    return rig.vertx.timer(20);
                }));
        polls.await();
        TimeUnit.SECONDS.sleep(4);
        double before = rig.cpuSeconds();
        TimeUnit.SECONDS.sleep(10);
        System.out.printf(
                "10,000 queues with 10,000 waiting long polls: %.2f%% of a core%n", (rig.cpuSeconds() - before) * 10);
        TimeUnit.SECONDS.sleep(8);
    }

    /** Two queues take turns, since a server slows down for a while after taking a gigabyte, whichever queue got it. */
    private void blockedGroup() {
        for (String queue : List.of("free.fifo", "blocked.fifo")) {
            rig.run(() -> rig.sqs(
                    "CreateQueue",
                    queue,
                    out -> out.textMap(
                            Rig.QUEUE_ATTRIBUTES, Map.of("FifoQueue", "true", "VisibilityTimeout", "3600"))));
        }
        cycleGroups("free.fifo", 60_000);
        double before = cycleGroups("free.fifo", 20_000);
        rig.rate(100_000, Rig.CONNECTIONS, call -> send("blocked.fifo", () -> "blocked"));
        rig.run(() -> rig.sqs("ReceiveMessage", "blocked.fifo", out -> {}));
        compare("before and right after filling one group with a million", before, cycleGroups("blocked.fifo", 20_000));
        int turns = 6;
        double free = 0;
        double blocked = 0;
        for (int turn = 0; turn < turns; turn++) {
            free += cycleGroups("free.fifo", 6000) / turns;
            blocked += cycleGroups("blocked.fifo", 6000) / turns;
        }
        compare("other groups, in a queue without and with that blocked group", free, blocked);
    }

    /** Receives without deleting, from FIFO queues with a group for each message, until the server gives no more. */
    private void inFlight() throws IOException {
        for (String queue : List.of("a.fifo", "b.fifo", "c.fifo")) {
            rig.run(() -> rig.sqs(
                    "CreateQueue",
                    queue,
                    out -> out.textMap(
                            Rig.QUEUE_ATTRIBUTES, Map.of("FifoQueue", "true", "VisibilityTimeout", "3600"))));
            rig.rate(
                    13_000,
                    Rig.CONNECTIONS,
                    call -> send(queue, () -> UUID.randomUUID().toString()));
            AtomicLong held = new AtomicLong();
            AtomicReference<String> refusal = new AtomicReference<>("no refusal");
            rig.rate(
                    13_000,
                    8,
                    call -> rig.sqs("ReceiveMessage", queue, out -> out.number("MaxNumberOfMessages", 10))
                            .onSuccess(answer ->
                                    held.addAndGet(answer.structs(MESSAGES).size()))
                            .onFailure(fault -> refusal.set(fault.getMessage()))
                            .otherwiseEmpty());
            System.out.printf("%s has %,d of 130,000 in flight: %s%n", queue, held.get(), refusal.get());
        }
        rig.kill();
        System.out.printf("with all those in flight: ready %.1f s after kill -9%n", rig.start());
        rig.run(() -> rig.sqs(
                "CreateQueue", "d.fifo", out -> out.textMap(Rig.QUEUE_ATTRIBUTES, Map.of("FifoQueue", "true"))));
        System.out.printf("another queue beside them: %,.0f/s%n", cycleGroups("d.fifo", 20_000));
    }

    /** Returns the messages a second. */
    private double cycleGroups(String queue, int calls) {
        return Rig.TEN.size()
                * rig.rate(
                        calls,
                        32,
                        call -> send(queue, () -> "g" + call % 100).compose(sent -> receiveAndDelete(queue)));
    }

    private Future<?> send(String queue, Supplier<String> group) {
        return rig.sqs(
                "SendMessageBatch",
                queue,
                out -> out.structs(ENTRIES, Rig.TEN, (entry, i) -> {
                    entry.text("Id", "e" + i);
                    entry.text("MessageBody", Rig.BODY);
                    entry.text("MessageGroupId", group.get());
                    entry.text("MessageDeduplicationId", Long.toString(nextId++));
                }));
    }

    private Future<Integer> receiveAndDelete(String queue) {
        return rig.sqs("ReceiveMessage", queue, out -> out.number("MaxNumberOfMessages", 10))
                .compose(answer -> {
                    List<Params> messages = answer.structs(MESSAGES);
                    Result entries = out -> out.structs(ENTRIES, messages, (entry, message) -> {
                        entry.text("Id", message.text("MessageId"));
                        entry.text("ReceiptHandle", message.text("ReceiptHandle"));
                    });
                    return messages.isEmpty()
                            ? Future.succeededFuture(0)
                            : rig.sqs("DeleteMessageBatch", queue, entries).map(messages.size());
                });
    }

    private void listings() throws IOException {
        Map<String, IntFunction<Future<?>>> calls = new LinkedHashMap<>();
        calls.put("ListQueues", i -> rig.sqs("ListQueues", null, out -> out.number("MaxResults", 100)));
        calls.put("ListDeadLetterSourceQueues", i -> rig.sqs("ListDeadLetterSourceQueues", "q" + i % 1000, out -> {}));
        calls.put(
                "GetQueueAttributes",
                i -> rig.sqs(
                        "GetQueueAttributes",
                        "q" + i % 1000,
                        out -> out.texts(ListField.flat("AttributeNames", ""), List.of("All"))));
        calls.put("ListTopics", i -> rig.sns("ListTopics", "t0", out -> {}));
        calls.put("GetTopicAttributes", i -> rig.sns("GetTopicAttributes", "t" + i % 1000, out -> {}));
        calls.put("ListSubscriptions", i -> rig.sns("ListSubscriptions", "t0", out -> {}));
        calls.put("ListSubscriptionsByTopic", i -> rig.sns("ListSubscriptionsByTopic", "t0", out -> {}));
        createResources(0, 1000);
        calls.values().forEach(call -> rig.rate(20_000, 8, call));
        Map<String, Double> few = new HashMap<>();
        calls.forEach((name, call) -> few.put(name, rig.rate(4000, 8, call)));
        System.out.printf("creating a queue, a topic and a subscription: %,.0f/s%n", createResources(1000, 100_000));
        calls.forEach((name, call) ->
                compare(name + " with 1,000 and 100,000 of each", few.get(name), rig.rate(4000, 8, call)));
        System.out.printf("100,000 of each: peak resident %d MB%n", rig.peakResidentMegabytes());
        rig.kill();
        System.out.printf("100,000 of each: ready %.1f s after kill -9%n", rig.start());
    }

    private double createResources(int from, int to) {
        rig.run(() -> rig.sns("CreateTopic", "t0", out -> {}));
        return rig.rate(
                to - from,
                Rig.CONNECTIONS,
                i -> rig.sqs("CreateQueue", "q" + (from + i), out -> {})
                        .compose(made -> rig.sns("CreateTopic", "t" + (from + i), out -> {}))
                        .compose(made -> rig.sns("Subscribe", "t0", out -> {
                            out.text("Protocol", "sqs");
                            out.text("Endpoint", Rig.arn("sqs", "q" + (from + i)));
                        })));
    }
}
