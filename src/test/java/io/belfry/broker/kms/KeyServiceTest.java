package io.belfry.broker.kms;

import static io.belfry.testing.Refusals.assertRefused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.common.crypto.KeyWrap;
import io.belfry.storage.LockedBody;
import io.belfry.testing.TestServer;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.kms.KmsClient;
import software.amazon.awssdk.services.kms.model.KeyMetadata;

class KeyServiceTest extends KmsServerFixture {
    @Test
    void aKeyIsDescribedByEachOfItsNamesAfterARestart() throws IOException {
        KeyMetadata made = kms.createKey(call -> call.description("orders")
                        .tags(tag -> tag.tagKey("team").tagValue("a")))
                .keyMetadata();
        kms.createAlias(call -> call.aliasName("alias/orders").targetKeyId(made.keyId()));
        restart();

        for (String name :
                List.of(made.keyId(), made.arn(), "alias/orders", "arn:aws:kms:us-east-1:000000000000:alias/orders")) {
            assertThat(kms.describeKey(call -> call.keyId(name)).keyMetadata()).isEqualTo(made);
        }
        assertThat(made.arn()).isEqualTo("arn:aws:kms:us-east-1:000000000000:key/" + made.keyId());
        assertThat(List.of(
                        made.keyStateAsString(), made.keyManagerAsString(), made.originAsString(), made.description()))
                .containsExactly("Enabled", "CUSTOMER", "AWS_KMS", "orders");
        assertThat(kms.getKeyPolicy(call -> call.keyId(made.keyId())).policy()).contains(ROOT, "kms:*");
        assertThat(kms.listKeyPolicies(call -> call.keyId(made.keyId())).policyNames())
                .containsExactly("default");

        kms.updateKeyDescription(call -> call.keyId(made.arn()).description("changed"));
        kms.tagResource(
                call -> call.keyId(made.arn()).tags(tag -> tag.tagKey("cost").tagValue("b")));
        kms.untagResource(call -> call.keyId(made.arn()).tagKeys("team"));
        assertThat(kms.describeKey(call -> call.keyId(made.arn())).keyMetadata().description())
                .isEqualTo("changed");
        assertThat(kms.listResourceTags(call -> call.keyId(made.arn())).tags())
                .extracting(tag -> tag.tagKey())
                .containsExactly("cost");
    }

    @Test
    void listsArePagedAndKeptApartByAccountAndRegion() {
        List<String> keys = List.of(newKey(), newKey(), newKey());
        kms.createAlias(call -> call.aliasName("alias/a").targetKeyId(keys.get(0)));
        kms.createAlias(call -> call.aliasName("alias/b").targetKeyId(keys.get(0)));
        kms.updateAlias(call -> call.aliasName("alias/b").targetKeyId(keys.get(1)));

        assertThat(kms.listKeysPaginator(call -> call.limit(2)).keys())
                .extracting(key -> key.keyArn())
                .containsExactlyInAnyOrderElementsOf(keys);
        assertThat(kms.listAliases(call -> call.keyId(keys.get(1))).aliases())
                .extracting(alias -> alias.aliasName())
                .containsExactly("alias/b");
        kms.deleteAlias(call -> call.aliasName("alias/b"));
        assertThat(kms.listAliases().aliases()).hasSize(1);
        try (KmsClient stranger = kmsAs(OTHER, "us-east-1");
                KmsClient abroad = kmsAs(TestServer.KEY_ID, "eu-west-1")) {
            assertThat(stranger.listKeys().keys()).isEmpty();
            assertThat(abroad.listKeys().keys()).isEmpty();
            assertRefused(
                    "AccessDeniedException",
                    "does not allow it",
                    () -> stranger.describeKey(call -> call.keyId(keys.get(0))));
            assertRefused(
                    "AccessDeniedException",
                    "Only the account",
                    () -> stranger.disableKey(call -> call.keyId(keys.get(0))));
            assertRefused("NotFoundException", "eu-west-1", () -> abroad.describeKey(call -> call.keyId(keys.get(0))));
        }
    }

    @Test
    void badInputIsRefusedWithItsCause() {
        String key = newKey(deny("kms:DisableKey"));
        kms.createAlias(call -> call.aliasName("alias/a").targetKeyId(key));
        String lockedOut = policy(deny("kms:PutKeyPolicy"));

        assertRefused("AccessDeniedException", "denied by statement No", () -> disable(key));
        assertRefused("NotFoundException", "does not exist", () -> enable("nothing"));
        assertRefused("InvalidArnException", "Aliases", () -> enable("alias/a"));
        assertRefused(
                "AlreadyExistsException",
                "alias/a",
                () -> kms.createAlias(call -> call.aliasName("alias/a").targetKeyId(key)));
        assertRefused(
                "InvalidAliasNameException",
                "reserved",
                () -> kms.deleteAlias(call -> call.aliasName("alias/aws/sqs")));
        assertRefused(
                "ValidationException",
                "AliasName",
                () -> kms.createAlias(call -> call.aliasName("a").targetKeyId(key)));
        assertRefused(
                "NotFoundException",
                "alias/b",
                () -> kms.updateAlias(call -> call.aliasName("alias/b").targetKeyId(key)));
        assertRefused(
                "UnsupportedOperationException", "KeySpec", () -> kms.createKey(call -> call.keySpec("RSA_2048")));
        assertRefused(
                "MalformedPolicyDocumentException", "no Statement", () -> kms.createKey(call -> call.policy("{}")));
        assertRefused(
                "MalformedPolicyDocumentException",
                "in the future",
                () -> kms.createKey(call -> call.policy(lockedOut)));
        assertRefused("LimitExceededException", "32768", () -> kms.createKey(call -> call.policy(" ".repeat(40_000))));
        assertRefused(
                "ValidationException",
                "7 to 30",
                () -> kms.scheduleKeyDeletion(call -> call.keyId(key).pendingWindowInDays(1)));
        assertRefused("InvalidMarkerException", "marker", () -> kms.listKeys(call -> call.marker("x")));

        kms.putKeyPolicy(call -> call.keyId(key).policy(lockedOut).bypassPolicyLockoutSafetyCheck(true));
        assertRefused("AccessDeniedException", "kms:PutKeyPolicy", () -> setPolicy(key));
    }

    @Test
    void managedKeysAppearWhenAskedForAndCannotBeChanged() {
        KeyMetadata key = kms.describeKey(call -> call.keyId("alias/aws/sns")).keyMetadata();

        assertThat(key.keyManagerAsString()).isEqualTo("AWS");
        assertThat(kms.listAliases().aliases())
                .extracting(alias -> alias.aliasName())
                .containsExactly("alias/aws/sns");
        assertRefused("AccessDeniedException", "kms:DisableKey", () -> disable(key.arn()));
        assertRefused("AccessDeniedException", "kms:PutKeyPolicy", () -> setPolicy(key.arn()));
    }

    @Test
    void aRotatedKeyLocksWithItsNewVersionAndStillOpensTheOld() throws IOException {
        String key = newKey();
        String topic = topic("orders", key);
        kms.enableKeyRotation(call -> call.keyId(key).rotationPeriodInDays(90));
        Instant first = kms.getKeyRotationStatus(call -> call.keyId(key)).nextRotationDate();
        publish(topic, "before");
        skip(Duration.ofDays(91));
        publish(topic, "after");
        restart();

        assertThat(kms.getKeyRotationStatus(call -> call.keyId(key)).nextRotationDate())
                .isAfter(first.plus(Duration.ofDays(90)));
        KmsCipher kmsCipher = server.server().shards().catalog().kmsCipher();
        assertThat(storedBodies())
                .extracting(body -> KeyWrap.idsIn(((LockedBody) body).lock())[0])
                .doesNotHaveDuplicates();
        assertThat(storedBodies())
                .extracting(
                        body -> new String(kmsCipher.open(body, null).content().text(), UTF_8))
                .containsExactly("before", "after");
        kms.disableKeyRotation(call -> call.keyId(key));
        assertThat(kms.getKeyRotationStatus(call -> call.keyId(key)).keyRotationEnabled())
                .isFalse();
    }

    @Test
    void deletionCanBeCancelledUntilItsDateAndThenLeavesNothingReadable() throws IOException {
        String key = newKey();
        kms.createAlias(call -> call.aliasName("alias/a").targetKeyId(key));
        String queue = queue("jobs", "alias/a");
        set(queue, "MessageRetentionPeriod", "1209600");
        send(queue, "doomed");

        kms.scheduleKeyDeletion(call -> call.keyId(key));
        assertRefused("KMS.InvalidStateException", "pending deletion", () -> look(queue));
        assertRefused("KMSInvalidStateException", "is pending deletion", () -> enable(key));
        kms.cancelKeyDeletion(call -> call.keyId(key));
        assertRefused("KMS.DisabledException", "disabled", () -> look(queue));

        kms.scheduleKeyDeletion(call -> call.keyId(key).pendingWindowInDays(7));
        restart();
        skip(Duration.ofDays(6));
        assertThat(kms.describeKey(call -> call.keyId(key)).keyMetadata().keyStateAsString())
                .isEqualTo("PendingDeletion");
        skip(Duration.ofDays(2));
        restart();

        assertThat(kms.listKeys().keys()).isEmpty();
        assertThat(kms.listAliases().aliases()).isEmpty();
        set(queue, "KmsMasterKeyId", newKey());
        send(queue, "later");
        assertThat(look(queue)).containsExactly("later");
    }
}
