package io.belfry.api.kms;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.belfry.api.Call;
import io.belfry.model.Arn;
import io.belfry.model.ErrorCode;
import io.belfry.model.InvalidDocumentException;
import io.belfry.policy.access.Policy;

/** Reads and validates the KMS key policy in a request. */
final class PolicyInput {
    static final String ONLY_NAME = "default";
    private static final int MAX_BYTES = 32 << 10;

    private PolicyInput() {}

    static Policy read(Call call, Arn key) {
        String text = Kms.required(call.params(), "Policy");
        if (text.getBytes(UTF_8).length > MAX_BYTES) {
            throw ErrorCode.KMS_LIMIT_EXCEEDED.with("A key policy can have at most " + MAX_BYTES + " bytes.");
        }
        Policy policy;
        try {
            policy = Policy.parse(text);
        } catch (InvalidDocumentException e) {
            throw ErrorCode.KMS_MALFORMED_POLICY.with(e.getMessage());
        }
        if (!Boolean.TRUE.equals(call.params().flag("BypassPolicyLockoutSafetyCheck"))
                && !policy.evaluate(Kms.request(call, "kms:PutKeyPolicy", key)).allowed()) {
            throw ErrorCode.KMS_MALFORMED_POLICY.with(
                    "The new key policy will not allow you to update the key policy in the future. Add a statement that allows "
                            + call.caller().principalArn() + " kms:PutKeyPolicy.");
        }
        return policy;
    }

    static void checkName(Call call) {
        if (!ONLY_NAME.equals(requireNonNullElse(call.params().text("PolicyName"), ONLY_NAME))) {
            throw ErrorCode.KMS_NOT_FOUND.with(
                    "No such policy exists. A key's only policy is named " + ONLY_NAME + ".");
        }
    }
}
