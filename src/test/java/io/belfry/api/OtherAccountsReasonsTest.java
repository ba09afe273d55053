package io.belfry.api;

import static io.belfry.testing.AccessKeyClient.policy;
import static io.belfry.testing.Admin.eventually;
import static io.belfry.testing.Clients.uniqueName;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.belfry.api.admin.Doctor;
import io.belfry.api.admin.ListUndelivered;
import io.belfry.api.admin.Trace;
import io.belfry.model.Caller;
import io.belfry.testing.AccessKeyClient;
import io.belfry.testing.Admin;
import io.belfry.testing.Clients;
import io.belfry.testing.ServedTest;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.awscore.exception.AwsErrorDetails;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.services.kms.KmsClient;

/** What the default account can learn of a partner's queues, keys and functions from their refusals. */
class OtherAccountsReasonsTest extends ServedTest {
    private static final String PARTNER = "111111111111";
    private static final String FUNCTIONS = "arn:aws:lambda:us-east-1:" + PARTNER + ":function:";
    private static final String SECRET_DENY =
            "{'Sid':'Secret','Effect':'Deny','Principal':{'Service':'sns.amazonaws.com'},'Action':'*','Resource':'*'}";
    private static final String OWN_ROOT =
            "{'Effect':'Allow','Principal':{'AWS':'" + PARTNER + "'},'Action':'kms:*','Resource':'*'}";

    private AccessKeyClient root;
    private AccessKeyClient partner;
    private Clients theirs;
    private KmsClient theirKms;
    private Admin admin;

    @Override
    protected int shards() {
        return 2;
    }

    @Override
    protected String config() {
        return """
                functions:
                  there: {account: "111111111111", endpoint: "http://127.0.0.1:1"}
                """;
    }

    @BeforeAll
    void openPartner() {
        root = AccessKeyClient.rootOf(server);
        partner = root.newRoot(PARTNER);
        theirs = partner.clients();
        theirKms =
                Clients.build(KmsClient.builder(), server.url(), partner.id(), partner.secret(), Caller.DEFAULT_REGION);
        admin = new Admin(server.url());
    }

    @AfterAll
    void closePartner() {
        theirs.close();
        theirKms.close();
        admin.close();
    }

    @Test
    void aQueueSaysOnlyThatItRefusedWhateverTheCause() {
        String topic = newTopic();
        String queue = theirs.createQueueFor(topic, uniqueName());
        String arn = theirs.arnOf(queue);
        sns.addPermission(
                call -> call.topicArn(topic).label("p").awsAccountIds(PARTNER).actionNames("Subscribe"));
        String subscription = theirs.subscribe(topic, "sqs", arn, RAW);
        String key = newKey(SECRET_DENY);
        List<Runnable> causes = List.of(
                () -> setTheirs(queue, Map.of("Policy", policy(SECRET_DENY))),
                () -> setTheirs(queue, Map.of("Policy", "")),
                () -> setTheirs(queue, Map.of("Policy", Clients.policyAdmitting(topic), "KmsMasterKeyId", key)),
                () -> theirs.sqs().deleteQueue(call -> call.queueUrl(queue)));
        List<String> explanations = List.of("statement Secret", "has no policy", "statement Secret", "does not exist");

        Set<String> reasons = new HashSet<>();
        Set<String> findings = new HashSet<>();
        for (int i = 0; i < causes.size(); i++) {
            causes.get(i).run();
            String id = publish(topic, "x");
            admin.awaitKept(topic, i + 1).deliveries().forEach(kept -> reasons.add(kept.reason()));
            assertThat(root.tryAdmin(Trace.OPERATION, new Trace.Request(id, null))
                            .body())
                    .doesNotContain("Secret", "policy", key, "exist");
            admin.doctor(topic).findings().stream()
                    .filter(finding -> finding.problem().name().matches("(QUEUE|KEY)_.*"))
                    .forEach(finding -> findings.add(finding.toString()));
            assertThat(partner.admin(Doctor.OPERATION, new Doctor.Request(null, 100))
                            .findings())
                    .filteredOn(finding -> finding.resource().equals(subscription))
                    .singleElement()
                    .asString()
                    .contains(explanations.get(i));
        }

        assertThat(reasons).containsExactly("the queue " + arn + " belongs to another account, and refused");
        assertThat(findings).singleElement().asString().contains("another account");
        assertThat(admin.redrive(subscription).toString()).doesNotContain("exist");
    }

    @Test
    void aQueueThatHasNotConfirmedSaysNothingEither() {
        String topic = newTopic();
        String shut = theirs.arnOf(theirs.createQueue(uniqueName(), Map.of("Policy", policy(SECRET_DENY))));
        aws.subscribe(topic, "sqs", shut, RAW);
        aws.subscribe(topic, "sqs", shut + "-missing", RAW);

        eventually(
                () -> {
                    publish(topic, "x");
                    return admin.kept(topic).deliveries().stream()
                            .filter(kept -> kept.reason().contains(shut))
                            .map(ListUndelivered.Undelivered::subscriptionArn)
                            .distinct()
                            .count();
                },
                explained -> explained == 2);

        assertThat(admin.kept(topic).toString()).doesNotContain("Secret", "exist");
    }

    @Test
    void aKeySaysOnlyThatItRefusedWhetherOrNotItExists() {
        String topic = newTopic();
        String queue = newInbox(topic, RAW).url();
        String disabled = newKey();
        theirKms.disableKey(call -> call.keyId(disabled));
        List<String> keys = List.of(newKey(SECRET_DENY), disabled, "arn:aws:kms:us-east-1:" + PARTNER + ":alias/none");

        Set<String> errors = new HashSet<>();
        Set<String> reasons = new HashSet<>();
        Set<String> findings = new HashSet<>();
        for (int i = 0; i < keys.size(); i++) {
            setQueue(queue, Map.of("KmsMasterKeyId", keys.get(i)));
            AwsErrorDetails error = catchThrowableOfType(AwsServiceException.class, () -> send(queue, "x"))
                    .awsErrorDetails();
            errors.add(error.errorCode() + ": " + error.errorMessage());
            publish(topic, "x");
            admin.awaitKept(topic, i + 1).deliveries().forEach(kept -> reasons.add(kept.reason()));
            findings.add(admin.doctor(topic).findings().stream()
                    .filter(finding -> finding.problem().name().startsWith("KEY_"))
                    .toList()
                    .toString());
        }

        assertThat(errors).singleElement().asString().startsWith("KMS.AccessDeniedException");
        assertThat(reasons).singleElement().asString().contains("belongs to another account, and refused");
        assertThat(findings).singleElement().asString().contains("another account");
    }

    @Test
    void aFunctionSaysOnlyThatItRefusedWhetherOrNotItExists() {
        for (String function : List.of(FUNCTIONS + "there", FUNCTIONS + "missing")) {
            String topic = newTopic();
            aws.subscribe(topic, "lambda", function, Map.of());
            publish(topic, "x");
            assertThat(admin.awaitKept(topic, 1).deliveries().get(0).reason())
                    .isEqualTo(function + " belongs to another account, and refused");
        }
    }

    private String newKey(String... statements) {
        String all = statements.length == 0 ? OWN_ROOT : OWN_ROOT + "," + String.join(",", statements);
        return theirKms.createKey(call -> call.policy(policy(all)))
                .keyMetadata()
                .arn();
    }

    private void setTheirs(String queue, Map<String, String> attributes) {
        theirs.sqs().setQueueAttributes(call -> call.queueUrl(queue).attributesWithStrings(attributes));
    }
}
