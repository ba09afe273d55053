package io.belfry.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.model.Arn;
import io.belfry.model.Caller;
import io.belfry.model.InvalidDocumentException;
import io.belfry.policy.access.AccessRequest;
import io.belfry.policy.access.Identity;
import io.belfry.policy.access.Policy;
import java.util.List;

/** An access policy, which must decide the same once it has been stored. */
final class Policies implements Target {
    private static final Arn QUEUE = FuzzedServer.CALLER.own("sqs", "q");
    private static final Arn TOPIC = FuzzedServer.CALLER.own("sns", "t");
    private static final List<AccessRequest> REQUESTS = List.of(
            AccessRequest.fromTopic(TOPIC, QUEUE, FuzzedServer.START_MILLIS),
            AccessRequest.from(
                    new Identity.Root("111111111111"),
                    Caller.root("111111111111", "us-east-1"),
                    "sqs:SendMessage",
                    QUEUE,
                    FuzzedServer.CONNECTION,
                    FuzzedServer.START_MILLIS),
            AccessRequest.from(
                            new Identity.Root(FuzzedServer.CALLER.account()),
                            FuzzedServer.CALLER,
                            "SNS:Subscribe",
                            TOPIC,
                            FuzzedServer.CONNECTION,
                            FuzzedServer.START_MILLIS)
                    .withSubscription("https", "https://webhook.invalid/"));

    @Override
    public boolean take(byte[] input) {
        Policy policy;
        try {
            policy = Policy.parse(new String(input, UTF_8));
        } catch (InvalidDocumentException refused) {
            return false;
        }
        Policy reloaded = Policy.parse(policy.json());
        for (AccessRequest request : REQUESTS) {
            assertThat(reloaded.evaluate(request).describe())
                    .isEqualTo(policy.evaluate(request).describe());
        }
        return true;
    }
}
