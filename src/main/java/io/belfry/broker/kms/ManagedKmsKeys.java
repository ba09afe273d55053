package io.belfry.broker.kms;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.model.Arn;
import io.belfry.model.Caller;
import io.belfry.model.Tags;
import io.belfry.policy.access.Policy;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;

/** The keys behind {@code alias/aws/sns} and {@code alias/aws/sqs}. Each account and region gets them at first use. */
public final class ManagedKmsKeys {
    private static final Set<String> ALIASES = Set.of(KmsKeyNames.RESERVED + "sns", KmsKeyNames.RESERVED + "sqs");

    private static final String POLICY = """
            {"Version": "2012-10-17", "Id": "auto-%1$s-1", "Statement": [
              {"Sid": "Allow the account through %1$s", "Effect": "Allow", "Principal": {"AWS": "*"},
               "Action": ["kms:Decrypt", "kms:GenerateDataKey*"], "Resource": "*",
               "Condition": {"StringEquals": {"kms:CallerAccount": "%2$s", "kms:ViaService": "%1$s.%3$s.amazonaws.com"}}},
              {"Sid": "Allow the account to read the key's metadata", "Effect": "Allow", "Principal": {"AWS": "%4$s"},
               "Action": ["kms:Describe*", "kms:Get*", "kms:List*"], "Resource": "*"}%5$s]}
            """;

    private static final String REPLAY = """
            , {"Sid": "Allow replays", "Effect": "Allow", "Principal": {"Service": "sns.amazonaws.com"},
               "Action": ["kms:Decrypt", "kms:GenerateDataKey"], "Resource": "*",
               "Condition": {"StringEquals": {"aws:SourceAccount": "%s", "kms:ViaService": "sns.%s.amazonaws.com"}}}
            """;

    private ManagedKmsKeys() {}

    public static boolean hasAlias(Arn name) {
        return ALIASES.contains(name.resource())
                && name.account().matches("[0-9]{12}")
                && name.region().matches("[\\w-]+")
                && name.equals(Arn.of("kms", name.region(), name.account(), name.resource()));
    }

    /** The key's id and policy follow from the alias, so the policy can be checked before the key exists. */
    public static KmsKey draft(Arn alias) {
        String service = alias.resource().substring(KmsKeyNames.RESERVED.length());
        String account = alias.account();
        String region = alias.region();
        UUID id = UUID.nameUUIDFromBytes(alias.toString().getBytes(UTF_8));
        String policy = POLICY.formatted(
                service,
                account,
                region,
                Caller.root(account, region).principalArn(),
                service.equals("sns") ? REPLAY.formatted(account, region) : "");
        return KmsKey.draft(
                Arn.of("kms", region, account, KmsKeyNames.KEY + id),
                true,
                "The default key of " + service.toUpperCase(Locale.ROOT),
                Policy.parse(policy),
                Tags.NONE);
    }
}
