package io.belfry.cli.bench;

import static java.util.Objects.requireNonNull;

import io.belfry.cli.client.AwsClient;
import io.belfry.cli.client.Loops;
import io.belfry.common.model.Arn;
import io.belfry.common.wire.ClientCodec;
import io.belfry.common.wire.Params;
import io.belfry.common.wire.Result;
import io.belfry.common.wire.Service;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The KMS keys of one benchmark: a key of its own for each topic and queue, which is the dearest way to use them. */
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

    /** The attributes of a new topic or queue, with a new key among them if the plan has keys. */
    Future<Map<String, String>> addTo(Map<String, String> attributes) {
        if (!wanted) {
            return Future.succeededFuture(attributes);
        }
        return call("CreateKey", out -> out.text("Description", "belfry bench")).compose(answer -> {
            Arn key = Arn.parse(
                    requireNonNull(requireNonNull(answer.struct("KeyMetadata")).text("Arn")));
            made.add(key);
            Map<String, String> all = new HashMap<>(attributes);
            all.put("KmsMasterKeyId", key.toString());
            return call("PutKeyPolicy", out -> {
                        out.text("KeyId", key.toString());
                        out.text("Policy", POLICY.formatted(key.account()));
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
