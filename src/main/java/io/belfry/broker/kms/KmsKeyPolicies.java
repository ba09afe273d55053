package io.belfry.broker.kms;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.belfry.common.model.Arn;
import io.belfry.common.model.Caller;
import io.belfry.common.model.Json;
import io.belfry.policy.access.AccessRequest;
import io.belfry.policy.access.Decision;
import io.belfry.policy.access.Identity;
import io.belfry.policy.access.Policy;
import io.belfry.policy.access.Refusal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a key's policy lets whom do. Unlike a topic's or a queue's, it binds the key's own account too, root included. */
public final class KmsKeyPolicies {
    static final String DECRYPT = "kms:Decrypt";
    static final List<String> TO_READ = List.of(DECRYPT);
    static final List<String> TO_WRITE = List.of("kms:GenerateDataKey", DECRYPT);

    private KmsKeyPolicies() {}

    /** Why the request is refused, or null. Every use of a key and every KMS call on one is decided here. */
    public static @Nullable String refusal(KmsKey key, AccessRequest request, KmsKeyDirectory view) {
        Refusal refused = Refusal.ofKey(request.onKey(key.tags(), () -> view.aliasNamesOf(key.arn())), key.policy());
        if (refused == null) {
            return null;
        }
        Decision decision = refused.decision();
        Caller caller = request.caller();
        String refusal = (caller == null ? "the service " + request.service() : "User: " + caller.principalArn())
                + " is not authorized to perform: " + request.action() + " on resource: " + key.arn();
        if (refused.side() == Refusal.Side.IDENTITY) {
            return refusal + ' ' + refused.summary(request.action()) + " (" + decision.describe() + ')';
        }
        // The reason quotes the policy, which is the owner's business.
        Identity who = request.identity();
        if (who != null && !who.account().equals(key.arn().account())) {
            return refusal + " because its key policy does not allow it";
        }
        return refusal + " because of its key policy: " + decision.describe() + remedy(key, request, decision);
    }

    public static Policy defaultFor(Arn key) {
        return Policy.parse(
                """
                {"Version": "2012-10-17", "Id": "key-default-1", "Statement": [{"Sid": "Enable IAM User Permissions",
                 "Effect": "Allow", "Principal": {"AWS": "%s"}, "Action": "kms:*", "Resource": "*"}]}
                """.formatted(Caller.root(key.account(), key.region()).principalArn()));
    }

    private static String remedy(KmsKey key, AccessRequest request, Decision decision) {
        if (decision instanceof Decision.Denied) {
            return ". Remove or narrow that statement";
        }
        if (request.via() == null) {
            return "";
        }
        ObjectNode statement = Json.object().put("Effect", "Allow");
        Caller caller = request.caller();
        if (caller == null) {
            statement.putObject("Principal").put("Service", request.service());
        } else {
            statement.putObject("Principal").put("AWS", caller.principalArn());
        }
        (caller != null && request.action().equals(DECRYPT) ? TO_READ : TO_WRITE)
                .forEach(statement.putArray("Action")::add);
        statement.put("Resource", "*");
        Arn source = request.source();
        if (source != null) {
            statement.putObject("Condition").putObject("ArnEquals").put("aws:SourceArn", source.toString());
        }
        return (key.managed()
                        ? ". The policy of an AWS managed key cannot be changed, so use a key of your own, with this statement: "
                        : ". This statement would allow it: ")
                + Json.write(statement);
    }
}
