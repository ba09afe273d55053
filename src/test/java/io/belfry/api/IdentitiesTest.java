package io.belfry.api;

import static io.belfry.testing.AccessKeyClient.allow;
import static io.belfry.testing.AccessKeyClient.deny;
import static io.belfry.testing.AccessKeyClient.policy;
import static io.belfry.testing.Clients.uniqueName;
import static io.belfry.testing.Refusals.assertRefused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.api.admin.CreateAccessKey;
import io.belfry.api.admin.DiscardUndelivered;
import io.belfry.api.admin.DiscardWaiting;
import io.belfry.api.admin.Doctor;
import io.belfry.api.admin.Inventory;
import io.belfry.api.admin.ListUndelivered;
import io.belfry.api.admin.ListWaiting;
import io.belfry.api.admin.Peek;
import io.belfry.api.admin.RecentMessages;
import io.belfry.api.admin.RevokeAccessKey;
import io.belfry.api.admin.StartRedrive;
import io.belfry.api.admin.TestFilter;
import io.belfry.api.admin.Trace;
import io.belfry.broker.redrive.Order;
import io.belfry.model.Caller;
import io.belfry.model.Json;
import io.belfry.testing.AccessKeyClient;
import io.belfry.testing.Clients;
import io.belfry.testing.PlainHttp;
import io.belfry.testing.PlainHttp.Reply;
import io.belfry.testing.ServedTest;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4FamilyHttpSigner.AuthLocation;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.http.auth.spi.signer.HttpSigner;
import software.amazon.awssdk.identity.spi.AwsCredentialsIdentity;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.model.GetCallerIdentityResponse;

/** Users, services and unsigned callers, on a server that checks signatures. */
class IdentitiesTest extends ServedTest {
    private static final String PARTNER = "111111111111";
    private static final String ANYONE = "{'Effect':'Allow','Principal':'*','Action':'sqs:*','Resource':'*'}";

    private AccessKeyClient root;
    private AccessKeyClient partner;
    private AccessKeyClient bucket;

    @Override
    protected String config() {
        return """
                accounts:
                  000000000000:
                    services:
                      - principal: s3.amazonaws.com
                        source-arn: arn:aws:s3:::uploads
                        keys: [{id: bucket, secret: bucket-secret}]
                    users:
                      carol:
                        keys: [{id: carol, secret: carol-secret}]
                        tags: {team: red}
                        policies:
                          by-team:
                            Version: 2012-10-17
                            Statement:
                              - Effect: Allow
                                Action: sqs:*
                                Resource: "*"
                                Condition:
                                  StringEquals:
                                    aws:ResourceTag/team: ${aws:PrincipalTag/team}
                """;
    }

    @BeforeAll
    void makeKeys() {
        root = AccessKeyClient.rootOf(server);
        partner = root.newRoot(PARTNER);
        bucket = new AccessKeyClient(server.url(), "bucket", "bucket-secret");
    }

    @Test
    void stsNamesTheCallerWhateverItsPolicySays() {
        try (StsClient sts = partner.newUser("dave", deny("*", "*")).sts()) {
            GetCallerIdentityResponse who = sts.getCallerIdentity();
            assertThat(who.arn()).isEqualTo("arn:aws:iam::111111111111:user/dave");
            assertThat(who.account()).isEqualTo(PARTNER);
            assertThat(who.userId()).matches("AIDA[0-9A-F]{17}");
        }
    }

    @Test
    void aUserCanDoWhatItsPolicyAllowsAndIsToldWhyNotMore() {
        String name = uniqueName();
        try (Clients user = root.newUser(
                        name, allow("sqs:*", ARN_OF_QUEUES + "${aws:username}*"), deny("sqs:PurgeQueue", "*"))
                .clients()) {
            String own = user.createQueue(name, Map.of());
            user.sqs()
                    .sendMessageBatch(call ->
                            call.queueUrl(own).entries(entry -> entry.id("a").messageBody("x")));
            assertThat(user.take(own, 1).get(0).attributesAsStrings().get("SenderId"))
                    .startsWith("AIDA");

            assertRefused(
                    "AccessDenied",
                    "explicit deny in an identity-based policy (explicitly denied by statement No of the policy own)",
                    () -> user.sqs().purgeQueue(call -> call.queueUrl(own)));
            assertRefused(
                    "AccessDenied",
                    "in the policy own, in the nearest statement, #1, Resource",
                    () -> user.createQueue(uniqueName(), Map.of()));
            assertRefused("AccessDenied", "sqs:ListQueues", () -> user.sqs().listQueues());
            assertRefused(
                    "AWS.SimpleQueueService.NonExistentQueue",
                    "",
                    () -> user.sqs().getQueueUrl(call -> call.queueName(name + "x")));
            assertRefused(
                    "AuthorizationError",
                    "no identity-based policy allows the SNS:Publish action",
                    () -> user.sns().publish(call -> call.topicArn(newTopic()).message("x")));
        }
    }

    @Test
    void aQueuesDenyBindsAUserWhoCannotMendIt() {
        String queue = aws.createQueue(
                uniqueName(),
                Map.of("Policy", policy("{'Sid':'Shut','Effect':'Deny','Principal':'*','Action':'sqs:*'}")));
        AccessKeyClient user = root.newUser(uniqueName(), allow("*", "*"));

        assertDenied(
                user.query(
                        "sqs",
                        "SetQueueAttributes",
                        "QueueUrl",
                        queue,
                        "Attribute.1.Name",
                        "Policy",
                        "Attribute.1.Value",
                        ""),
                "explicit deny in a resource-based policy (explicitly denied by statement Shut)");
        Reply foreign = sendAs(partner, queue);
        assertDenied(foreign, "explicit deny in a resource-based policy");
        assertThat(foreign.body()).doesNotContain("Shut");
    }

    @Test
    void anotherAccountsUserNeedsBothPoliciesAndConfirmsItsSubscription() {
        String topic = newTopic();
        AccessKeyClient allowed = partner.newUser(uniqueName(), allow("*", "*"));
        AccessKeyClient bare = partner.newUser(uniqueName());
        assertDenied(allowed.query("sns", "Publish", "TopicArn", topic, "Message", "x"), "no resource-based policy");
        sns.addPermission(
                call -> call.topicArn(topic).label("p").awsAccountIds(PARTNER).actionNames("Publish"));
        assertDenied(bare.query("sns", "Publish", "TopicArn", topic, "Message", "x"), "no identity-based policy");

        try (Clients theirs = allowed.clients()) {
            String queue = theirs.createQueueFor(topic, uniqueName());
            String subscription = aws.subscribe(topic, "sqs", theirs.arnOf(queue), RAW);
            String token = Json.parse(theirs.take(queue, 1).get(0).body())
                    .path("Token")
                    .asText();
            theirs.sns()
                    .confirmSubscription(
                            call -> call.topicArn(topic).token(token).authenticateOnUnsubscribe("true"));
            assertDenied(bare.query("sns", "Unsubscribe", "SubscriptionArn", subscription), "SNS:Unsubscribe");

            theirs.sns().publish(call -> call.topicArn(topic).message("shared"));
            assertThat(theirs.take(queue, 1).get(0).body()).isEqualTo("shared");
        }
    }

    @Test
    void tagsDecideForAUserOfTheConfigFile() {
        String queue = newQueue();
        AccessKeyClient carol = new AccessKeyClient(server.url(), "carol", "carol-secret");
        assertDenied(sendAs(carol, queue), "aws:ResourceTag/team");
        sqs.tagQueue(call -> call.queueUrl(queue).tags(Map.of("team", "red")));
        assertThat(sendAs(carol, queue).status()).isEqualTo(200);

        AccessKeyClient maker = root.newUser(
                uniqueName(),
                allow("sns:CreateTopic", "*"),
                "{'Effect':'Allow','Action':'sns:TagResource','Resource':'*','Condition':{'ForAllValues:StringEquals':{'aws:TagKeys':'cost'}}}");
        assertThat(maker.query("sns", "CreateTopic", "Name", uniqueName(), "Tags.member.1.Key", "cost")
                        .status())
                .isEqualTo(200);
        assertDenied(
                maker.query("sns", "CreateTopic", "Name", uniqueName(), "Tags.member.1.Key", "team"),
                "SNS:TagResource");
    }

    @Test
    void aServicesKeyPublishesWhereThePolicyAdmitsItsSourceAndDoesNothingElse() {
        String topic = newTopic();
        Inbox inbox = newInbox(topic, RAW);
        String admitting = "{'Effect':'Allow','Principal':{'Service':'s3.amazonaws.com'},'Action':'sns:*','Condition':"
                + "{'ArnLike':{'aws:SourceArn':'arn:aws:s3:::%s'},'StringEquals':{'aws:SourceAccount':'000000000000'}}}";
        assertDenied(bucket.query("sns", "Publish", "TopicArn", topic, "Message", "x"), "no resource-based policy");
        setTopic(topic, "Policy", policy(admitting.formatted("other")));
        assertDenied(bucket.query("sns", "Publish", "TopicArn", topic, "Message", "x"), "aws:SourceArn");

        setTopic(topic, "Policy", policy(admitting.formatted("uploads")));
        bucket.query("sns", "Publish", "TopicArn", topic, "Message", "uploaded");

        assertThat(takeBodies(inbox.url(), 1)).containsExactly("uploaded");
        assertDenied(bucket.query("sns", "DeleteTopic", "TopicArn", topic), "can only publish and send");
        assertDenied(bucket.query("sns", "ListTopics"), "s3.amazonaws.com is not authorized");
        assertDenied(
                bucket.tryAdmin(CreateAccessKey.OPERATION, new CreateAccessKey.Request(null, null, null)),
                "belfry:CreateAccessKey");
    }

    @Test
    void anUnsignedCallerGetsWhatAQueuesPolicyGivesToEveryone() {
        String queue = aws.createQueue(uniqueName(), Map.of("Policy", policy(ANYONE)));

        assertThat(PlainHttp.get(queue + "?Action=SendMessage&MessageBody=query")
                        .status())
                .isEqualTo(200);
        assertThat(PlainHttp.json(
                                server.url(), "SendMessage", json("{'QueueUrl':'" + queue + "','MessageBody':'json'}"))
                        .status())
                .isEqualTo(200);

        assertThat(aws.take(queue, 2))
                .allSatisfy(
                        message -> assertThat(message.attributesAsStrings()).containsEntry("SenderId", "127.0.0.1"));
        String fenced = aws.createQueue(
                uniqueName(),
                Map.of(
                        "Policy",
                        policy(ANYONE.replace("}", ",'Condition':{'IpAddress':{'aws:SourceIp':'192.0.2.0/24'}}}"))));
        String encrypted =
                aws.createQueue(uniqueName(), Map.of("Policy", policy(ANYONE), "KmsMasterKeyId", "alias/aws/sqs"));
        for (String target : List.of(fenced, encrypted, newQueue(), queue + "-missing")) {
            assertDenied(PlainHttp.get(target + "?Action=SendMessage&MessageBody=x"), "MissingAuthenticationToken");
        }
        assertDenied(PlainHttp.get(queue + "?Action=DeleteQueue"), "MissingAuthenticationToken");
    }

    @Test
    void anUnsignedCallerNamesItsRegionInTheHost() {
        try (Clients west = new Clients(server.url(), root.id(), root.secret(), "eu-west-1")) {
            String url = west.createQueue(uniqueName(), Map.of("Policy", policy(ANYONE)))
                    + "?Action=SendMessage&MessageBody=x";
            assertThat(PlainHttp.send("GET", url, Map.of("Host", "sqs.eu-west-1.example.org"), "")
                            .status())
                    .isEqualTo(200);
        }
    }

    @Test
    void aKeyPolicyThatNamesTheAccountLeavesTheLastWordToIdentityPolicies() {
        String name = uniqueName();
        String key = Json.parse(kms(
                                root,
                                "CreateKey",
                                Map.of(
                                        "Policy",
                                        policy(
                                                "{'Effect':'Allow','Principal':{'AWS':'000000000000'},'Action':'kms:*','Resource':'*'}",
                                                "{'Effect':'Allow','Principal':{'AWS':'arn:aws:iam::000000000000:user/"
                                                        + name + "'},'Action':'kms:*','Resource':'*'}")))
                        .body())
                .at("/KeyMetadata/Arn")
                .asText();
        String queue = aws.createQueue(uniqueName(), Map.of("KmsMasterKeyId", key));
        AccessKeyClient sqsOnly = root.newUser(uniqueName(), allow("sqs:*", "*"), allow("belfry:Peek", "*"));
        AccessKeyClient withKey = root.newUser(uniqueName(), allow("sqs:*", "*"), allow("kms:*", key));
        AccessKeyClient named = root.newUser(name, allow("sqs:*", "*"), deny("kms:DisableKey", "*"));

        assertThat(sendAs(sqsOnly, queue).body())
                .contains("KMS.AccessDeniedException", "no identity-based policy allows the kms:GenerateDataKey");
        assertThat(List.of(
                        sendAs(withKey, queue),
                        sendAs(named, queue),
                        kms(withKey, "DescribeKey", Map.of("KeyId", key)),
                        kms(named, "DescribeKey", Map.of("KeyId", key)),
                        sendAs(sqsOnly, aws.createQueue(uniqueName(), Map.of("KmsMasterKeyId", "alias/aws/sqs")))))
                .extracting(Reply::status)
                .containsOnly(200);
        assertThat(sqsOnly.query("sqs", "ReceiveMessage", "QueueUrl", queue).body())
                .contains("kms:Decrypt");
        assertThat(sqsOnly.tryAdmin(Peek.OPERATION, new Peek.Request(queue, null))
                        .body())
                .contains("kms:Decrypt");
        assertThat(kms(named, "DisableKey", Map.of("KeyId", key)).body())
                .contains("explicit deny in an identity-based policy");
    }

    private static Reply kms(AccessKeyClient key, String action, Map<String, String> request) {
        return key.post(
                "kms", "/", Map.of("x-amz-target", "TrentService." + action), new String(Json.unbind(request), UTF_8));
    }

    @Test
    void aPolicyForAllTopicsAllowsNoTextMessage() {
        AccessKeyClient user = root.newUser(uniqueName(), allow("sns:Publish", "arn:aws:sns:*"));
        assertDenied(user.query("sns", "Publish", "PhoneNumber", "+15555550100", "Message", "x"), "arn:aws:sms:");
    }

    @Test
    void alarmsAndLogGroupsAreResources() {
        AccessKeyClient user = root.newUser(
                uniqueName(),
                allow("*", "*"),
                deny("cloudwatch:*", "arn:*:alarm:prod-*"),
                deny("logs:*", "arn:*:log-group:prod:*"));

        assertDenied(
                user.query(
                        "monitoring", "DeleteAlarms", "AlarmNames.member.1", "test", "AlarmNames.member.2", "prod-1"),
                "alarm:prod-1");
        assertThat(user.query("monitoring", "DescribeAlarms", "AlarmNames.member.1", "test")
                        .status())
                .isEqualTo(200);
        assertDenied(
                user.post(
                        "logs",
                        "/",
                        Map.of("x-amz-target", "Logs_20140328.FilterLogEvents"),
                        json("{'logGroupName':'prod'}")),
                "logs:FilterLogEvents");
    }

    @Test
    void movingDeadLettersNeedsThePermissionsToReceiveAndSendThem() {
        String deadLetters = aws.arnOf(newQueue());
        String origin = aws.arnOf(aws.createQueue(
                uniqueName(),
                Map.of("RedrivePolicy", json("{'deadLetterTargetArn':'" + deadLetters + "','maxReceiveCount':1}"))));

        assertDenied(
                root.newUser(uniqueName(), allow("sqs:StartMessageMoveTask", "*"))
                        .query("sqs", "StartMessageMoveTask", "SourceArn", deadLetters),
                "sqs:ReceiveMessage");
        assertDenied(
                root.newUser(uniqueName(), allow("sqs:*", deadLetters))
                        .query("sqs", "StartMessageMoveTask", "SourceArn", deadLetters),
                "sqs:SendMessage on resource: " + origin);
    }

    @Test
    void theAdminApiGivesNothingThatPoliciesRefuse() {
        String topic = newTopic();
        String deadLetters = aws.arnOf(newQueue());
        Inbox inbox = newInbox(topic, Map.of("RedrivePolicy", json("{'deadLetterTargetArn':'" + deadLetters + "'}")));
        String id = publish(topic, "private");
        AccessKeyClient adminOnly = root.newUser(uniqueName(), allow("belfry:*", "*"));
        AccessKeyClient topicOnly =
                root.newUser(uniqueName(), allow("belfry:*", topic), allow("sns:*", topic), deny("sns:Publish", "*"));

        assertDenied(adminOnly.tryAdmin(Peek.OPERATION, new Peek.Request(inbox.url(), null)), "sqs:ReceiveMessage");
        assertDenied(
                adminOnly.tryAdmin(RecentMessages.OPERATION, new RecentMessages.Request(topic, 0L)), "SNS:Subscribe");
        assertDenied(
                adminOnly.tryAdmin(
                        TestFilter.OPERATION,
                        new TestFilter.Request(json("{'a':['b']}"), null, topic, null, null, null)),
                "SNS:Subscribe");
        assertDenied(adminOnly.tryAdmin(Trace.OPERATION, new Trace.Request(id, null)), "SNS:ListSubscriptionsByTopic");
        assertDenied(
                adminOnly.tryAdmin(ListWaiting.OPERATION, new ListWaiting.Request(topic, null, null)),
                "SNS:ListSubscriptionsByTopic");
        assertDenied(
                adminOnly.tryAdmin(DiscardWaiting.OPERATION, new DiscardWaiting.Request(topic, null)),
                "SNS:SetSubscriptionAttributes");
        assertDenied(
                adminOnly.tryAdmin(DiscardUndelivered.OPERATION, new DiscardUndelivered.Request(topic, null)),
                "SNS:SetSubscriptionAttributes");
        assertDenied(
                adminOnly.tryAdmin(StartRedrive.OPERATION, redrive(inbox, Order.Source.KEPT, false)),
                "SNS:SetSubscriptionAttributes");
        assertDenied(
                topicOnly.tryAdmin(StartRedrive.OPERATION, redrive(inbox, Order.Source.KEPT, true)), "SNS:Publish");
        assertDenied(
                topicOnly.tryAdmin(StartRedrive.OPERATION, redrive(inbox, Order.Source.DEAD_LETTER_QUEUE, false)),
                "sqs:ReceiveMessage on resource: " + deadLetters);

        assertDenied(
                adminOnly.tryAdmin(Inventory.OPERATION, new Inventory.Request(topic, null, null)),
                "SNS:ListSubscriptionsByTopic");
        assertDenied(
                adminOnly.tryAdmin(Doctor.OPERATION, new Doctor.Request(null, null)), "SNS:ListSubscriptionsByTopic");
        assertDenied(topicOnly.tryAdmin(Doctor.OPERATION, new Doctor.Request(topic, null)), "sqs:GetQueueAttributes");
        assertThat(adminOnly
                        .admin(Inventory.OPERATION, new Inventory.Request(null, null, null))
                        .topics())
                .isEmpty();
        assertThat(root.newUser(uniqueName(), allow("*", "*"))
                        .tryAdmin(Doctor.OPERATION, new Doctor.Request(topic, null))
                        .status())
                .isEqualTo(200);

        assertThat(topicOnly.admin(Trace.OPERATION, new Trace.Request(id, null)).topicArn())
                .isEqualTo(topic);
        assertThat(topicOnly
                        .tryAdmin(StartRedrive.OPERATION, redrive(inbox, Order.Source.KEPT, false))
                        .status())
                .isEqualTo(200);
        assertThat(root.newUser(uniqueName(), allow("*", aws.arnOf(inbox.url())))
                        .admin(Peek.OPERATION, new Peek.Request(inbox.url(), null))
                        .messages())
                .hasSize(1);
    }

    @Test
    void theAccountsKeptDeliveriesAreListedOnlyWherePoliciesAllow() {
        List<String> topics = List.of(newTopic(), newTopic());
        for (String topic : topics) {
            aws.subscribe(topic, "sqs", aws.arnOf(newQueue()), RAW);
            publish(topic, "refused by the queue");
        }
        AccessKeyClient user = root.newUser(uniqueName(), allow("belfry:*", "*"), allow("sns:*", topics.get(0)));

        assertThat(user.admin(ListUndelivered.OPERATION, new ListUndelivered.Request(null, null, true, null, null))
                        .deliveries())
                .singleElement()
                .satisfies(kept -> assertThat(kept.subscriptionArn()).startsWith(topics.get(0)));
    }

    @Test
    void metricsAreForTheDefaultAccount() {
        assertThat(get("/metrics", root.newUser(uniqueName(), allow("belfry:GetMetrics", "*")), Duration.ZERO)
                        .body())
                .contains("belfry_connections ");
        assertDenied(get("/metrics", partner, Duration.ZERO), "belfry:GetMetrics");
    }

    @Test
    void aPresignedUrlActsAsItsKeyUntilItExpiresOrTheKeyIsRevoked() {
        AccessKeyClient user = root.newUser(uniqueName(), allow("sqs:SendMessage", "*"));
        String send = URI.create(newQueue()).getPath() + "?Action=SendMessage&MessageBody=hello";

        assertThat(get(send, user, Duration.ofMinutes(-50)).status()).isEqualTo(200);
        assertDenied(get(send, user, Duration.ofMinutes(-70)), "Signature expired");
        assertDenied(get(send, user, Duration.ofMinutes(20)), "Signature expired");
        assertDenied(get("/?Action=ListQueues", user, Duration.ZERO), "sqs:ListQueues");
        root.admin(RevokeAccessKey.OPERATION, new RevokeAccessKey.Request(user.id()));
        assertDenied(get(send, user, Duration.ZERO), "InvalidClientTokenId");
    }

    /** By a URL that the SDK presigns for an hour, on a clock that is off by so much. */
    private Reply get(String target, AccessKeyClient key, Duration off) {
        return PlainHttp.get(AwsV4HttpSigner.create()
                .sign(signing -> signing.identity(AwsCredentialsIdentity.create(key.id(), key.secret()))
                        .request(SdkHttpRequest.builder()
                                .method(SdkHttpMethod.GET)
                                .uri(URI.create(server.url() + target))
                                .build())
                        .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, "sqs")
                        .putProperty(AwsV4HttpSigner.REGION_NAME, Caller.DEFAULT_REGION)
                        .putProperty(AwsV4HttpSigner.AUTH_LOCATION, AuthLocation.QUERY_STRING)
                        .putProperty(AwsV4HttpSigner.EXPIRATION_DURATION, Duration.ofHours(1))
                        .putProperty(
                                HttpSigner.SIGNING_CLOCK, java.time.Clock.offset(java.time.Clock.systemUTC(), off)))
                .request()
                .getUri()
                .toString());
    }

    private static StartRedrive.Request redrive(Inbox inbox, Order.Source source, boolean toTopic) {
        return new StartRedrive.Request(inbox.subscription(), source, null, null, null, toTopic);
    }

    private static Reply sendAs(AccessKeyClient key, String queue) {
        return key.query("sqs", "SendMessage", "QueueUrl", queue, "MessageBody", "x");
    }

    private static void assertDenied(Reply reply, String cause) {
        assertThat(reply.body()).contains(cause);
        assertThat(reply.status()).isEqualTo(403);
    }
}
