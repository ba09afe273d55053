package io.belfry.cli.bench;

import static java.util.Objects.requireNonNull;

import io.belfry.cli.client.AwsClient;
import io.belfry.cli.client.Loops;
import io.belfry.common.wire.ClientCodec;
import io.belfry.common.wire.Params;
import io.belfry.common.wire.Result;
import io.belfry.common.wire.Service;
import io.belfry.model.Arn;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The KMS keys of one benchmark. Each topic and queue gets its own, which is the most expensive way to use them. */
final class BenchKmsKeys {
    private static final String POLICY = """
            {"Statement": [{"Effect": "Allow", "Principal": "*", "Action": "kms:*", "Resource": "*",
                            "Condition": {"StringEquals": {"kms:CallerAccount": "%1$s"}}},
                           {"Effect": "Allow", "Principal": {"Service": "sns.amazonaws.com"}, "Resource": "*",
                            "Action": ["kms:GenerateDataKey*", "kms:Decrypt"],
                            "Condition": {"StringEquals": {"aws:SourceAccount": "%1$s"}}}]}""";

    private final AwsClient client;
    private final boolean wanted;
    private final List<Arn> made = new ArrayList<>();

    BenchKmsKeys(AwsClient client, boolean wanted) {
        this.client = client;
        this.wanted = wanted;
    }

    /** Adds a new KMS key to the attributes of a topic or queue, if the plan uses KMS. */
    Future<Map<String, String>> addTo(Map<String, String> attributes) {
        if (!wanted) {
            return Future.succeededFuture(attributes);
        }
        return call("CreateKey", out -> out.text("Description", "belfry bench")).compose(answer -> {
            Arn kmsKey = Arn.parse(
                    requireNonNull(requireNonNull(answer.struct("KeyMetadata")).text("Arn")));
            made.add(kmsKey);
            Map<String, String> all = new HashMap<>(attributes);
            all.put("KmsMasterKeyId", kmsKey.toString());
            return call("PutKeyPolicy", out -> {
                        out.text("KeyId", kmsKey.toString());
                        out.text("Policy", POLICY.formatted(kmsKey.account()));
                    })
                    .map(all);
        });
    }

    Future<Void> scheduleDeletion() {
        return Loops.forEach(
                made.size(),
                1,
                i -> call("ScheduleKeyDeletion", out -> {
                    out.text("KeyId", made.get(i).toString());
                    out.number("PendingWindowInDays", 7);
                }));
    }

    private Future<Params> call(String action, Result parameters) {
        return client.call(Service.KMS, ClientCodec.JSON, action, parameters);
    }
}
