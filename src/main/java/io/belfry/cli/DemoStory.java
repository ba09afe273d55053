package io.belfry.cli;

import io.belfry.api.admin.ListUndelivered;
import io.belfry.api.admin.Peek;
import io.belfry.api.admin.Trace;
import io.belfry.model.Arn;
import io.belfry.model.Clock;
import io.belfry.model.Json;
import io.belfry.model.SetupException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** What the demo does and says. Each command that it shows really runs, and each claim is checked first. */
final class DemoStory {
    static final int PATIENCE_SECONDS = 25;
    private static final long POLL_MILLIS = 50;
    private static final String PLACED = "order_placed";

    private final DemoShop shop;
    private final Map<String, String> environment;
    private final List<String> placed = new ArrayList<>();
    private final Arn orders;
    private String shipping = "";

    DemoStory(DemoShop shop, Map<String, String> environment) {
        this.shop = shop;
        this.environment = environment;
        this.orders = shop.createTopic("orders");
    }

    void tell(String url) throws InterruptedException {
        Terminal.line("A temporary Belfry runs at " + url + ", in memory.");
        setUp();
        fanOut();
        outage();
        alarm();
        recovery();
        Terminal.line("");
        Terminal.line("All " + placed.size()
                + " orders reached shipping. On AWS, those of the outage would have been dropped.");
        Terminal.line("Start a server of your own with: belfry serve --dev");
    }

    private void setUp() {
        chapter(
                "1. Set-up",
                "The topic 'orders' gets three subscribers: a queue for billing, a queue for refunds that wants only cancellations,",
                "and shipping's webhook, which gets two retries and has no dead-letter queue. Alarms go to the queue 'on-call'.");
        shop.subscribeQueue(orders, "billing", Map.of("RawMessageDelivery", "true"));
        shop.subscribeQueue(orders, "refunds", Map.of("FilterPolicy", "{\"event_type\":[\"order_cancelled\"]}"));
        shipping = shop.subscribeShipping(
                orders,
                Map.of(
                        "FilterPolicy",
                        "{\"event_type\":[\"" + PLACED + "\"]}",
                        "DeliveryPolicy",
                        "{\"healthyRetryPolicy\":{\"numRetries\":2,\"minDelayTarget\":1,\"maxDelayTarget\":1}}"));
        Arn pager = shop.createTopic("pager");
        shop.subscribeQueue(pager, "on-call", Map.of());
        show(0, "alarms", "create", orders.toString(), "--notify", pager.toString(), "--period", "10");
    }

    private void fanOut() throws InterruptedException {
        chapter(
                "2. Fan-out",
                "Two orders are placed, and one is cancelled. Each subscriber gets what its filter passes.");
        String first = place(2);
        shop.publish(orders, "order_cancelled", 2);
        waitFor(
                "the first deliveries",
                () -> shop.shipped().containsAll(placed) && outcomes(first).noneMatch("waiting"::equals));
        show(0, "trace", first);
    }

    private void outage() throws InterruptedException {
        chapter(
                "3. Outage",
                "Shipping starts to answer 503, and three more orders come in. Their retries run out, and Belfry keeps them.");
        shop.setShippingDown(true);
        String lost = place(3);
        waitFor(
                "the retries to run out",
                () -> shop.server()
                                .admin(
                                        ListUndelivered.OPERATION,
                                        new ListUndelivered.Request(shipping, null, false, null, null))
                                .total()
                        == 3);
        show(0, "trace", lost, "--subscription", shipping);
        show(0, "undelivered", orders.resource());
    }

    private void alarm() throws InterruptedException {
        chapter("4. Alarm", "Alarms are evaluated every ten seconds. Waiting for the page...");
        waitFor("the alarm", () -> !peek("on-call").messages().isEmpty());
        Terminal.line("The queue 'on-call' got: "
                + Json.parse(peek("on-call").messages().get(0).body())
                        .path("Subject")
                        .asText());
        show(1, "doctor", orders.resource(), "--inventory", "0", "--no-hints");
    }

    private void recovery() throws InterruptedException {
        chapter(
                "5. Recovery",
                "Shipping is back. One command sends it what it missed, under the same message ids. Billing gets no duplicates.");
        shop.setShippingDown(false);
        show(0, "redrive", shipping);
        waitFor("the redriven orders", () -> shop.shipped().containsAll(placed));
        waitFor(
                "billing to hold each event once",
                () -> peek("billing").counts().visible() == placed.size() + 1);
        show(0, "trace", placed.get(placed.size() - 1), "--subscription", shipping);
        show(0, "undelivered", orders.resource());
    }

    /** Places this many orders, and returns the message id of the first. */
    private String place(int count) {
        for (int i = 0; i < count; i++) {
            placed.add(shop.publish(orders, PLACED, placed.size() + 1));
        }
        return placed.get(placed.size() - count);
    }

    private Stream<String> outcomes(String messageId) {
        return shop.server().admin(Trace.OPERATION, new Trace.Request(messageId, null)).subscriptions().stream()
                .map(Trace.Copy::outcome);
    }

    private Peek.Answer peek(String queue) {
        return shop.server().admin(Peek.OPERATION, new Peek.Request(queue, 1));
    }

    private void show(int expectedExit, String... arguments) {
        Terminal.line("");
        Terminal.line("$ belfry " + String.join(" ", arguments));
        int exit = Main.commandLine(environment::get).execute(arguments);
        if (exit != expectedExit) {
            throw new SetupException("The demo went wrong: 'belfry " + arguments[0] + "' ended with " + exit + ".");
        }
    }

    private static void chapter(String title, String... lines) {
        Terminal.line("");
        Terminal.line("== " + title + " ==");
        Arrays.stream(lines).forEach(Terminal::line);
    }

    private static void waitFor(String what, BooleanSupplier done) throws InterruptedException {
        long deadline = Clock.SYSTEM.monotonicMillis() + 1000L * PATIENCE_SECONDS;
        while (!done.getAsBoolean()) {
            if (Clock.SYSTEM.monotonicMillis() > deadline) {
                throw new SetupException("The demo went wrong: it waited in vain for " + what + ".");
            }
            Thread.sleep(POLL_MILLIS);
        }
    }
}
