package io.belfry.trial;

import static java.util.Objects.requireNonNull;

import io.belfry.benchmark.Rig;
import io.belfry.common.wire.ListField;
import io.belfry.common.wire.Output;
import io.belfry.common.wire.Params;
import io.belfry.model.Invariant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** The soak's use of queues: delays, leases that run out, dead letters that are moved back, and FIFO groups. */
final class QueueTraffic {
    private QueueTraffic() {}

    static void start(Crowd crowd) {
        standard(crowd);
        fifo(crowd);
    }

    private static void standard(Crowd crowd) {
        Calls calls = crowd.calls;
        calls.createQueue("jobs-dead", Map.of());
        calls.createQueue(
                "jobs",
                Map.of(
                        "VisibilityTimeout",
                        "3",
                        "RedrivePolicy",
                        "{\"deadLetterTargetArn\":\"" + Rig.arn("sqs", "jobs-dead") + "\",\"maxReceiveCount\":2}"));
        Flow flow = crowd.flow("jobs");
        crowd.sendEvery(400, round -> {
            List<Integer> numbers = Rig.TEN.stream().map(i -> round * 10 + i).toList();
            Runnable batch = () -> {
                Params answer = calls.sqs(
                        "SendMessageBatch",
                        "jobs",
                        out -> out.structs(Calls.ENTRIES, numbers, (entry, number) -> {
                            entry.text("Id", "e" + number);
                            entry.text("MessageBody", Flow.body(number));
                            entry.number("DelaySeconds", number % 7 == 0 ? number % 20 : 0);
                        }));
                Invariant.check(
                        answer.structs(ListField.flat("Successful", "Entry")).size() == 10, "a batch entry failed");
            };
            Flow.send(numbers, List.of(flow), batch);
        });

        // One in 13 is left to its lease once. One in 50 is left until it has been a dead letter.
        Map<Integer, Integer> refusals = new ConcurrentHashMap<>();
        Predicate<Params> takes = message -> {
            int number = Flow.numberOf(requireNonNull(message.text("Body")));
            int wanted = number % 50 == 0 ? 2 : number % 13 == 0 ? 1 : 0;
            return wanted == 0 || refusals.merge(number, 1, Integer::sum) > wanted;
        };
        crowd.consume("jobs", flow, takes);
        crowd.consume("jobs", flow, takes);
        crowd.every(
                20_000,
                round -> calls.sqs(
                        "StartMessageMoveTask",
                        "jobs-dead",
                        out -> out.text("SourceArn", Rig.arn("sqs", "jobs-dead"))));
    }

    /** Groups come and go, and every ninth message is sent twice. */
    private static void fifo(Crowd crowd) {
        crowd.calls.createQueue("steps.fifo", Map.of());
        Flow flow = crowd.flow("steps.fifo");
        crowd.sendEvery(200, number -> {
            for (int time = 0; time < (number % 9 == 0 ? 2 : 1); time++) {
                Flow.send(
                        List.of(number),
                        List.of(flow),
                        () -> crowd.calls.sqs("SendMessage", "steps.fifo", out -> {
                            out.text("MessageBody", Flow.body(number));
                            inGroup(out, number);
                        }));
            }
        });
        crowd.consume("steps.fifo", flow, message -> true);
    }

    static void inGroup(Output out, int number) {
        out.text("MessageGroupId", number / 50 + "-" + number % 3);
        out.text("MessageDeduplicationId", "" + number);
    }
}
