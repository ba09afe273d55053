package io.belfry.policy.access;

import io.belfry.model.Arn;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The condition keys of KMS. Names are in lower case. */
final class KmsContextKeys {
    /** These belong to grants, imported, asymmetric and multi-Region keys, and enclaves, none of which Belfry has. */
    private static final Set<String> NEVER_PRESENT = Set.of(
            "kms:datakeypairspec",
            "kms:expirationmodel",
            "kms:grantconstraintsourcearn",
            "kms:grantconstrainttype",
            "kms:granteeprincipal",
            "kms:granteeserviceprincipal",
            "kms:grantisforawsresource",
            "kms:grantoperations",
            "kms:keyagreementalgorithm",
            "kms:macalgorithm",
            "kms:messagetype",
            "kms:multiregionkeytype",
            "kms:primaryregion",
            "kms:reencryptonsamekey",
            "kms:replicaregion",
            "kms:retiringprincipal",
            "kms:retiringserviceprincipal",
            "kms:signingalgorithm",
            "kms:validto",
            "kms:wrappingalgorithm",
            "kms:wrappingkeyspec");

    private static final String CONTEXT = "kms:encryptioncontext:";

    private KmsContextKeys() {}

    static ContextKey.@Nullable Reader readerOf(String key) {
        if (key.startsWith(CONTEXT)) {
            String name = key.substring(CONTEXT.length());
            return request -> name.equalsIgnoreCase(contextName(request)) ? String.valueOf(request.via()) : null;
        }
        return switch (key) {
            case "kms:calleraccount" -> AccessRequest::principalAccount;
            case "kms:viaservice" ->
                request -> request.via() == null
                        ? null
                        : request.via().service() + '.' + request.via().region() + ".amazonaws.com";
            case "kms:encryptioncontextkeys" -> KmsContextKeys::contextName;
            case "kms:encryptionalgorithm" -> request -> request.via() == null ? null : "SYMMETRIC_DEFAULT";
            case "kms:keyspec", "kms:customermasterkeyspec" -> ofEveryKey("SYMMETRIC_DEFAULT");
            case "kms:keyusage", "kms:customermasterkeyusage" -> ofEveryKey("ENCRYPT_DECRYPT");
            case "kms:keyorigin" -> ofEveryKey("AWS_KMS");
            case "kms:multiregion" -> ofEveryKey("false");
            default ->
                NEVER_PRESENT.contains(key) || key.startsWith("kms:recipientattestation:") ? ContextKey.ABSENT : null;
        };
    }

    /** The encryption context has one entry: the topic or queue in use. */
    private static @Nullable String contextName(AccessRequest request) {
        Arn via = request.via();
        return via == null ? null : via.service().equals("sns") ? "aws:sns:topicArn" : "aws:sqs:arn";
    }

    private static ContextKey.Reader ofEveryKey(String value) {
        return request -> request.aliases() != null || request.action().equals("kms:CreateKey") ? value : null;
    }
}
