package io.belfry.trial;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.belfry.api.admin.Doctor;
import io.belfry.api.admin.ListUndelivered;
import io.belfry.benchmark.Rig;
import io.belfry.testing.RawHttp;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;

/** What comes and goes during the soak: resources that are deleted while they are busy, and connections. */
final class Churn {
    private Churn() {}

    static void start(Crowd crowd, Endpoints endpoints) {
        crowd.sendEvery(1500, round -> resources(crowd, endpoints, "brief-" + round));
        crowd.calls.createQueue("silent", Map.of());
        crowd.sendEvery(200, round -> connection(crowd.calls, round));
        crowd.sendEvery(15_000, round -> {
            Rig rig = crowd.calls.rig();
            rig.admin(Doctor.OPERATION, new Doctor.Request(null, null));
            rig.admin(ListUndelivered.OPERATION, new ListUndelivered.Request(null, null, true, 100, null));
            try {
                String answer = RawHttp.get(rig.url(), "/metrics", "Authorization: Bearer soak");
                crowd.findings.check(answer.startsWith("HTTP/1.1 200"), "/metrics was refused");
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    /** They go with messages in flight, waiting, kept, and on their way to an endpoint that never answers. */
    private static void resources(Crowd crowd, Endpoints endpoints, String name) {
        Calls calls = crowd.calls;
        calls.createTopic(name, Map.of());
        calls.createQueue(name, Map.of());
        calls.subscribeQueue(
                name,
                name,
                Map.of(
                        "RawMessageDelivery",
                        "true",
                        "FilterPolicy",
                        "{\"" + name + "\":[{\"exists\":false}],\"k\":[\"v\"]}"));
        calls.subscribeQueue(name, name + "-missing", Calls.RAW);
        endpoints.subscribe(name, name, Calls.RAW, (request, body) -> {});
        for (int i = 0; i < 2; i++) {
            calls.sns("Publish", name, out -> {
                out.text("Message", name);
                Calls.writeAttributes(out, Map.of("k", "v"));
            });
        }
        crowd.findings.check(!calls.receive(name, 20).isEmpty(), "a new queue got nothing");
        calls.sqs("SendMessage", name, out -> out.text("MessageBody", name));
        calls.sqs("DeleteQueue", name, out -> {});
        calls.sns("DeleteTopic", name, out -> {});
        endpoints.forget(name);
    }

    /** It leaves in the middle of a head, of a large body, or of a long poll; by a close or by a reset. */
    private static void connection(Calls calls, int round) {
        String request = calls.sqsOnWire("ReceiveMessage", "silent", out -> {
                    out.number("WaitTimeSeconds", 20);
                    out.text("Padding", round % 3 == 1 ? "p".repeat(60_000) : "");
                })
                .toString(ISO_8859_1);
        try (RawHttp connection = new RawHttp(calls.rig().url())) {
            connection.write(round % 3 == 2 ? request : request.substring(0, request.length() / 2));
            Calls.pause(50);
            if (round % 2 == 0) {
                connection.reset();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
