package io.belfry.benchmark;

import io.belfry.api.admin.CreateAccessKey;
import io.belfry.api.sigv4.AccessKey;
import io.belfry.cli.bench.BenchPlan;
import io.belfry.cli.bench.BenchReport;
import io.belfry.cli.bench.Benchmark;
import io.belfry.cli.client.ClientProfile;
import io.belfry.common.net.HttpTarget;
import io.belfry.common.wire.ClientCodec;
import io.belfry.model.Caller;
import io.belfry.model.Invariant;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;

/**
 * What encryption and policies together cost a fan-out to ten queues: eleven KMS keys and a user with an identity policy,
 * against no keys and the root. The two take turns on one warm server, so that a drift of the machine meets both.
 */
public final class Guards {
    private static final int PAIRS = 6;
    private static final String POLICY = """
            {"Version": "2012-10-17", "Statement": [
              {"Effect": "Deny", "Action": "sqs:PurgeQueue", "Resource": "*"},
              {"Effect": "Allow", "Action": ["sns:CreateTopic", "sns:DeleteTopic", "sns:Subscribe", "sns:Publish"],
               "Resource": "arn:aws:sns:*:*:belfry-bench-*"},
              {"Effect": "Allow", "Action": ["sqs:CreateQueue", "sqs:DeleteQueue", "sqs:ReceiveMessage", "sqs:DeleteMessage"],
               "Resource": "arn:aws:sqs:*:*:belfry-bench-*", "Condition": {"IpAddress": {"aws:SourceIp": "127.0.0.0/8"}}},
              {"Effect": "Allow", "Action": "kms:*", "Resource": "*"}]}""";

    private record Run(double copiesPerSecond, double cpuMicros) {}

    private Guards() {}

    public static void main(String[] arguments) throws IOException {
        try (Rig rig = new Rig("", false)) {
            ClientProfile user = profileOf(rig, new CreateAccessKey.Request(null, "bench", Map.of("own", POLICY)));
            ClientProfile root = profileOf(rig, new CreateAccessKey.Request(null, null, null));
            for (int seconds : List.of(12, 4)) {
                run(rig, root, false, seconds);
                run(rig, user, true, seconds);
            }
            List<Run> plain = new ArrayList<>();
            List<Run> guarded = new ArrayList<>();
            for (int pair = 0; pair < PAIRS; pair++) {
                // Each goes first in half of the pairs.
                for (boolean guards : List.of(pair % 2 == 0, pair % 2 != 0)) {
                    (guards ? guarded : plain).add(run(rig, guards ? user : root, guards, 4));
                }
            }
            double without = row("root, no KMS keys", plain);
            double with = row("user, 11 KMS keys", guarded);
            System.out.printf("cost: %.1f%% of the rate%n", 100 * (1 - with / without));
        }
    }

    private static ClientProfile profileOf(Rig rig, CreateAccessKey.Request request) {
        CreateAccessKey.Answer made = rig.admin(CreateAccessKey.OPERATION, request);
        AccessKey key = new AccessKey(made.accessKeyId(), made.secretAccessKey(), Caller.DEFAULT_ACCOUNT);
        return new ClientProfile(HttpTarget.parse(rig.url()), key, Caller.DEFAULT_REGION, null, null);
    }

    private static Run run(Rig rig, ClientProfile profile, boolean kmsKeys, int seconds) {
        BenchPlan plan = new BenchPlan(
                BenchPlan.Workload.FANOUT,
                1,
                1024,
                false,
                0,
                10,
                Rig.CONNECTIONS,
                Duration.ofSeconds(1),
                Duration.ofSeconds(seconds),
                0,
                ClientCodec.JSON,
                kmsKeys);
        double cpuBefore = rig.cpuSeconds();
        BenchReport report = Benchmark.run(rig.vertx, profile, plan, line -> {}).await();
        Invariant.check(report.check().isClean(), report.check() + " " + report.firstError());
        return new Run(
                report.receivedPerSecond(),
                (rig.cpuSeconds() - cpuBefore) * 1e6 / report.check().acknowledged() / plan.copies());
    }

    /** Returns the mean rate. */
    private static double row(String name, List<Run> runs) {
        DoubleSummaryStatistics rates =
                runs.stream().mapToDouble(Run::copiesPerSecond).summaryStatistics();
        System.out.printf(
                "%-18s %,8.0f copies/s (%,.0f to %,.0f) %6.1f us of server CPU a copy%n",
                name,
                rates.getAverage(),
                rates.getMin(),
                rates.getMax(),
                runs.stream().mapToDouble(Run::cpuMicros).average().orElseThrow());
        return rates.getAverage();
    }
}
