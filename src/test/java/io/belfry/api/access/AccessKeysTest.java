package io.belfry.api.access;

import static io.belfry.testing.AccessKeyClient.allow;
import static io.belfry.testing.AccessKeyClient.policy;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.belfry.api.admin.CreateAccessKey;
import io.belfry.api.admin.ListAccessKeys;
import io.belfry.api.admin.PutUserPolicies;
import io.belfry.api.admin.RevokeAccessKey;
import io.belfry.model.Caller;
import io.belfry.server.ServerOptions;
import io.belfry.testing.AccessKeyClient;
import io.belfry.testing.PlainHttp.Reply;
import io.belfry.testing.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AccessKeysTest {
    private static final String CONFIG =
            "{shards: 2, accounts: {'000000000000': {users: {carol: {keys: [{id: carol, secret: carol-secret}]}}}}}";

    @TempDir
    Path home;

    private TestServer server;
    private AccessKeyClient root;

    @BeforeEach
    void start() throws IOException {
        server = TestServer.configured(home, ServerOptions.Mode.PRODUCTION, CONFIG);
        root = AccessKeyClient.rootOf(server);
    }

    @AfterEach
    void stop() {
        server.close();
    }

    @Test
    void keysPoliciesAndRevocationsOutliveARestartAndNoSecretIsStoredInClear() throws IOException {
        AccessKeyClient kept = root.newUser("alice", allow("sqs:ListQueues", "*"));
        AccessKeyClient revoked = root.newUser("alice");
        assertThat(listQueues(revoked).status())
                .as("a second key shares the policy")
                .isEqualTo(200);
        revoke(root, revoked.id());
        revoke(root, "carol");

        stop();
        try (Stream<Path> files = Files.walk(home.resolve("data"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                assertThat(Files.readString(file, ISO_8859_1).contains(kept.secret()))
                        .as("%s has the secret", file)
                        .isFalse();
            }
        }
        start();

        assertThat(listQueues(kept).status()).isEqualTo(200);
        assertThat(listQueues(revoked).body()).contains("InvalidClientTokenId");
        assertThat(listQueues(new AccessKeyClient("", "carol", "carol-secret")).body())
                .contains("InvalidClientTokenId");
    }

    @Test
    void revokingEndsAnOpenLongPollAndChangedPoliciesGiveOneNothing() {
        String queue = server.clients().createQueue("jobs", Map.of());
        AccessKeyClient alice = root.newUser("alice", allow("sqs:*", "*"));
        CompletableFuture<Reply> poll = poll(alice, queue);
        revoke(root, alice.id());
        assertThat(poll)
                .succeedsWithin(Duration.ofSeconds(10))
                .extracting(Reply::body)
                .asString()
                .contains("has been revoked");

        poll = poll(root.newUser("bob", allow("sqs:*", "*")), queue);
        root.admin(PutUserPolicies.OPERATION, new PutUserPolicies.Request(null, "bob", Map.of()));
        assertThat(poll)
                .succeedsWithin(Duration.ofSeconds(10))
                .extracting(Reply::status)
                .isEqualTo(200);

        server.clients()
                .sqs()
                .addPermission(call -> call.queueUrl(queue)
                        .label("p")
                        .awsAccountIds("111111111111")
                        .actions("ReceiveMessage"));
        poll = poll(root.newRoot("111111111111"), queue);
        server.clients().sqs().removePermission(call -> call.queueUrl(queue).label("p"));
        server.clients().sqs().sendMessage(call -> call.queueUrl(queue).messageBody("private"));
        assertThat(poll)
                .succeedsWithin(Duration.ofSeconds(10))
                .extracting(Reply::body)
                .asString()
                .doesNotContain("private");
    }

    @Test
    void aUserCanRotateItsOwnKeyAndHandOutNothingMore() {
        AccessKeyClient admin = root.newUser("admin", allow("*", "*"));
        Map<String, String> all = Map.of("all", policy(allow("*", "*")));

        AccessKeyClient next = admin.newKey(new CreateAccessKey.Request(null, null, null));
        revoke(next, admin.id());

        assertThat(List.of(
                        next.tryAdmin(
                                CreateAccessKey.OPERATION,
                                new CreateAccessKey.Request(Caller.DEFAULT_ACCOUNT, null, null)),
                        next.tryAdmin(CreateAccessKey.OPERATION, new CreateAccessKey.Request(null, "carol", null)),
                        next.tryAdmin(CreateAccessKey.OPERATION, new CreateAccessKey.Request(null, "admin", all)),
                        next.tryAdmin(PutUserPolicies.OPERATION, new PutUserPolicies.Request(null, "admin", all)),
                        next.tryAdmin(RevokeAccessKey.OPERATION, new RevokeAccessKey.Request(root.id()))))
                .allSatisfy(reply -> assertThat(reply.body()).contains("Only a root can"));
    }

    @Test
    void aRootManagesItsOwnAccountAndTheDefaultRootEveryAccount() {
        AccessKeyClient partner = root.newRoot("111111111111");
        AccessKeyClient theirs = partner.newUser("dave");
        AccessKeyClient nosy = root.newUser("nosy", allow("belfry:*", "arn:aws:iam::*:user/${aws:username}"));

        assertThat(idsSeenBy(partner)).containsExactly(partner.id(), theirs.id());
        assertThat(idsSeenBy(nosy)).containsExactly(nosy.id());
        assertThat(idsSeenBy(root)).containsExactly(root.id(), "carol", nosy.id(), partner.id(), theirs.id());
        assertThat(partner.tryAdmin(CreateAccessKey.OPERATION, new CreateAccessKey.Request("222222222222", null, null))
                        .status())
                .isEqualTo(403);
    }

    @Test
    void theLastRootKeyCannotBeRevoked() {
        assertThat(root.tryAdmin(RevokeAccessKey.OPERATION, new RevokeAccessKey.Request(root.id()))
                        .body())
                .contains("last root key");

        AccessKeyClient next = root.newKey(new CreateAccessKey.Request(null, null, null));
        revoke(next, root.id());

        assertThat(listQueues(root).status()).isEqualTo(403);
        assertThat(next.tryAdmin(RevokeAccessKey.OPERATION, new RevokeAccessKey.Request(next.id()))
                        .body())
                .contains("last root key");
    }

    @Test
    void makingAKeyNeverChangesAnExistingUsersPolicies() {
        AccessKeyClient alice = root.newUser("alice", allow("sqs:ListQueues", "*"));
        root.newUser("alice", allow("sqs:ListQueues", "*"));
        Map<String, String> all = Map.of("all", policy(allow("*", "*")));

        assertThat(root.tryAdmin(CreateAccessKey.OPERATION, new CreateAccessKey.Request(null, "alice", all))
                        .body())
                .contains("exists with other policies");
        assertThat(root.tryAdmin(CreateAccessKey.OPERATION, new CreateAccessKey.Request(null, "carol", all))
                        .body())
                .contains("config file declares");
        assertThat(listQueues(alice).status()).isEqualTo(200);
    }

    @Test
    void aUserEndsWithItsLastKey() {
        revoke(root, root.newUser("alice", allow("*", "*")).id());

        assertThat(listQueues(root.newUser("alice")).body()).contains("the user has no policy");
    }

    private CompletableFuture<Reply> poll(AccessKeyClient key, String queue) {
        CompletableFuture<Reply> poll = CompletableFuture.supplyAsync(
                () -> key.query("sqs", "ReceiveMessage", "QueueUrl", queue, "WaitTimeSeconds", "20"),
                task -> new Thread(task).start());
        // Nothing outside shows that a poll has been parked.
        await().during(Duration.ofMillis(500)).until(() -> !poll.isDone());
        return poll;
    }

    private Reply listQueues(AccessKeyClient key) {
        return new AccessKeyClient(server.url(), key.id(), key.secret()).query("sqs", "ListQueues");
    }

    private static List<String> idsSeenBy(AccessKeyClient key) {
        return key.admin(ListAccessKeys.OPERATION, new ListAccessKeys.Request(null, null)).keys().stream()
                .map(ListAccessKeys.Listed::accessKeyId)
                .toList();
    }

    private static void revoke(AccessKeyClient by, String id) {
        by.admin(RevokeAccessKey.OPERATION, new RevokeAccessKey.Request(id));
    }
}
