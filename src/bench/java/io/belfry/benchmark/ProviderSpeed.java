package io.belfry.benchmark;

import io.belfry.common.wire.Result;
import io.belfry.model.Invariant;
import io.belfry.testing.TlsFiles;
import io.belfry.testing.providers.HttpStandIn;
import io.belfry.testing.providers.MockApns;
import io.belfry.testing.providers.ProvidedTest;
import io.belfry.testing.providers.PushKeys;
import io.belfry.testing.providers.ScriptedRelay;
import io.belfry.testing.providers.SmsCentre;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Times mail, SMS and push, from the first publish until a stand-in on this machine has the last message. Each gets a
 * fresh server and two rounds, of which the first includes the JVM's warming up.
 */
public final class ProviderSpeed {
    private static final int MESSAGES = 10_000;
    private static final String TEXT = "Your order has been shipped, and will arrive on Thursday. ".repeat(2);

    private ProviderSpeed() {}

    public static void main(String[] arguments) throws Exception {
        Path folder = Files.createTempDirectory("belfry-providers");
        TlsFiles tls = TlsFiles.writeTo(folder);
        try {
            for (String name : arguments.length > 0
                    ? List.of(arguments)
                    : List.of("email", "email-json", "smpp", "twilio", "apns", "fcm")) {
                time(name, tls);
            }
        } finally {
            Stream.of(tls.config(), tls.certificate(), tls.key(), folder)
                    .map(Path::toFile)
                    .forEach(File::delete);
        }
        System.exit(0);
    }

    private static void time(String name, TlsFiles tls) throws Exception {
        String trust = ", ca-file: '" + tls.certificate() + "'";
        switch (name) {
            case "email", "email-json" -> {
                try (ScriptedRelay relay = new ScriptedRelay(null, false);
                        Rig rig = serve(
                                "email: {smtp: 'smtp://127.0.0.1:" + relay.port() + "', from: events@example.org}")) {
                    rig.run(() -> rig.sns("CreateTopic", "news", Result.EMPTY));
                    call(
                            rig,
                            "Subscribe",
                            "",
                            Map.of(
                                    "TopicArn",
                                    Rig.arn("sns", "news"),
                                    "Protocol",
                                    name,
                                    "Endpoint",
                                    "reader@example.org"));
                    String token = ProvidedTest.eventually(relay::token, Objects::nonNull);
                    call(rig, "ConfirmSubscription", "", Map.of("TopicArn", Rig.arn("sns", "news"), "Token", token));
                    rounds(
                            name,
                            rig,
                            i -> Map.of("TopicArn", Rig.arn("sns", "news"), "Message", TEXT.repeat(9)),
                            relay::taken);
                }
            }
            case "smpp" -> {
                try (SmsCentre centre = new SmsCentre(null);
                        Rig rig = serve("sms: {smpp: {server: 'smpp://127.0.0.1:" + centre.port()
                                + "', system-id: belfry, password: secret}}")) {
                    rounds(name, rig, ProviderSpeed::text, centre::count);
                }
            }
            case "twilio" -> {
                try (HttpStandIn api = new HttpStandIn(tls);
                        Rig rig = serve("sms: {from: Shop, twilio: {account-sid: AC1, auth-token: t, endpoint: '"
                                + api.url() + "'" + trust + "}}")) {
                    rounds(name, rig, ProviderSpeed::text, api::count);
                }
            }
            case "apns" -> {
                AtomicInteger taken = new AtomicInteger();
                try (MockApns apns = new MockApns(tls, tls, session -> (headers, payload) -> taken.incrementAndGet());
                        Rig rig = serve("push: {apns: {endpoint: '" + apns.url() + "'" + trust + "}}")) {
                    rounds(name, rig, pushes(rig, "APNS", PushKeys.generate().forApns()), taken::get);
                }
            }
            case "fcm" -> {
                try (HttpStandIn api = new HttpStandIn(tls);
                        Rig rig = serve("push: {fcm: {endpoint: '" + api.url() + "'" + trust + "}}")) {
                    // One request is for the access token.
                    rounds(
                            name,
                            rig,
                            pushes(rig, "GCM", PushKeys.generate().forFcm("shop", api.url())),
                            () -> Math.max(0, api.count() - 1));
                }
            }
            default -> throw new IllegalArgumentException("no such protocol: " + name);
        }
    }

    private static Rig serve(String yaml) throws IOException {
        return new Rig("", false, yaml);
    }

    private static Map<String, String> text(int i) {
        return Map.of("PhoneNumber", "+120255" + (50_000 + i), "Message", TEXT);
    }

    private static IntFunction<Map<String, String>> pushes(Rig rig, String platform, Map<String, String> credentials) {
        String application = rig.run(() -> rig.sns("CreatePlatformApplication", out -> {
                    out.text("Name", "shop");
                    out.text("Platform", platform);
                    out.textMap(Rig.TOPIC_ATTRIBUTES, credentials);
                }))
                .text("PlatformApplicationArn");
        List<String> endpoints = IntStream.range(0, 100)
                .mapToObj(i -> call(
                        rig,
                        "CreatePlatformEndpoint",
                        "EndpointArn",
                        Map.of("PlatformApplicationArn", application, "Token", "%064x".formatted(i))))
                .toList();
        return i -> Map.of("TargetArn", endpoints.get(i % endpoints.size()), "Message", TEXT);
    }

    private static String call(Rig rig, String action, String wanted, Map<String, String> parameters) {
        return rig.run(() -> rig.sns(action, out -> parameters.forEach(out::text)))
                .text(wanted);
    }

    private static void rounds(String name, Rig rig, IntFunction<Map<String, String>> publish, IntSupplier arrived)
            throws InterruptedException, IOException {
        StringBuilder row = new StringBuilder("%-10s".formatted(name));
        for (String round : List.of("first", "second")) {
            int goal = arrived.getAsInt() + MESSAGES;
            double cpu = rig.cpuSeconds();
            long began = System.nanoTime();
            rig.rate(
                    MESSAGES,
                    Rig.CONNECTIONS,
                    i -> rig.sns("Publish", out -> publish.apply(i).forEach(out::text)));
            while (arrived.getAsInt() < goal) {
                Invariant.check(Rig.secondsSince(began) < 300, "the messages did not all arrive");
                Thread.sleep(2);
            }
            double seconds = Rig.secondsSince(began);
            row.append("  %s %5.1f s %,6.0f/s %5.0f us of server CPU"
                    .formatted(round, seconds, MESSAGES / seconds, (rig.cpuSeconds() - cpu) * 1e6 / MESSAGES));
        }
        System.out.println(row + "  peak " + rig.peakResidentMegabytes() + " MB");
    }
}
