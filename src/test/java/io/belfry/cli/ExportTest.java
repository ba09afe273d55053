package io.belfry.cli;

import static io.belfry.testing.Configured.TOPIC;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.belfry.broker.shard.Catalog;
import io.belfry.broker.topic.TopicView;
import io.belfry.cli.client.AccountScan;
import io.belfry.cli.client.ClientProfile;
import io.belfry.cli.client.Export;
import io.belfry.cli.client.Session;
import io.belfry.cli.client.YamlWriter;
import io.belfry.model.Arn;
import io.belfry.testing.Clients;
import io.belfry.testing.Configured;
import io.belfry.testing.StandIn;
import io.belfry.testing.TestServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.services.sqs.model.Message;

class ExportTest {
    @TempDir
    Path source;

    @TempDir
    Path copy;

    @Test
    void aServerStartedFromAnExportHasTheSameResources() throws Exception {
        String yaml;
        Map<String, Object> original;
        try (TestServer server = Configured.start(source, "queues: {dead: {region: eu-west-1}}")) {
            Clients aws = server.clients();
            String topic = aws.createTopic("orders", Map.of("DisplayName", "Café: #1", "SignatureVersion", "2"));
            aws.sns()
                    .tagResource(call -> call.resourceArn(topic)
                            .tags(
                                    tag -> tag.key("no").value("007"),
                                    tag -> tag.key("empty").value("")));
            String dead = aws.arnOf(aws.createQueue("dead", Map.of()));
            String billing = aws.createQueue(
                    "billing",
                    Map.of(
                            "VisibilityTimeout",
                            "5",
                            "RedrivePolicy",
                            "{\"deadLetterTargetArn\":\"" + dead + "\",\"maxReceiveCount\":2}",
                            "Policy",
                            Clients.policyAdmitting(topic)
                                    .replace(
                                            "\"Resource\": \"*\"",
                                            "\"Resource\": [\"*\", \"arn:aws:sqs:*:*:${aws:userid}\"]")));
            aws.sqs().tagQueue(call -> call.queueUrl(billing).tags(Map.of("price", "$${x}")));
            aws.subscribe(
                    topic,
                    "sqs",
                    aws.arnOf(billing),
                    Map.of(
                            "RawMessageDelivery",
                            "true",
                            "FilterPolicyScope",
                            "MessageBody",
                            "RedrivePolicy",
                            "{\"deadLetterTargetArn\":\"" + dead + "\"}",
                            "FilterPolicy",
                            "{\"a\":[\"NO\",\"1e5\",\"null\",\"~\",\"\",\"a\\nb\",\"🔔\",null,true,-1.5,{\"numeric\":[\">\",0]}]}"));
            aws.subscribe(
                    topic,
                    "firehose",
                    "arn:aws:firehose:us-east-1:000000000000:deliverystream/s",
                    Map.of("SubscriptionRoleArn", "arn:aws:iam::000000000000:role/r"));
            // More than a page of them.
            IntStream.range(0, 101)
                    .forEach(i -> aws.subscribe(
                            topic,
                            "lambda",
                            "arn:aws:lambda:us-east-1:000000000000:function:f" + i,
                            Map.of("Belfry.Paused", "true")));
            String fifo = aws.createTopic(
                    "t.fifo",
                    Map.of("ContentBasedDeduplication", "true", "ArchivePolicy", "{\"MessageRetentionPeriod\":\"3\"}"));
            aws.subscribe(
                    fifo,
                    "sqs",
                    aws.arnOf(aws.createQueue(
                            "q.fifo",
                            Map.of("DeduplicationScope", "messageGroup", "FifoThroughputLimit", "perMessageGroupId"))),
                    Map.of());
            original = resourcesOf(server);
            yaml = export(server.url(), "--region", "us-east-1,eu-west-1");
        }
        try (TestServer server = Configured.start(copy, yaml)) {
            assertThat(resourcesOf(server)).isEqualTo(original);
        }
    }

    @Test
    void anotherAccountsResourcesMoveToTheDefaultOne() throws IOException {
        String yaml;
        try (TestServer server = Configured.start(
                        source, "topics: {t: {account: 123456789012, subscriptions: [{queue: q, raw: true}]}}");
                Session session = new Session(ClientProfile.find(
                        server.url(),
                        null,
                        Map.of("AWS_ACCESS_KEY_ID", "123456789012", "HOME", source.toString())::get))) {
            AccountScan inventory = new AccountScan(session);
            yaml = YamlWriter.write(new Export("000000000000").file(inventory.topics(), inventory.queues()));
        }
        assertThat(yaml).doesNotContain("123456789012");
        try (TestServer server = Configured.start(copy, yaml)) {
            Configured.publish(server.clients(), "t", "m");
            assertThat(server.clients().take("q", 1)).extracting(Message::body).containsExactly("m");
        }
    }

    @Test
    void aPasswordBecomesAVariableAndWhatCannotBeReadIsSaid() {
        Export export = new Export(null);
        var pending = new AccountScan.Subscribed("https", "https://me:****@example.org/", "000000000000", null);
        var token = new AccountScan.Subscribed("https", "https://****@example.org/", "000000000000", null);
        assertThat(export.file(
                                List.of(new AccountScan.Resource(
                                        Arn.parse(TOPIC + "t"),
                                        Map.of(),
                                        Map.of("aws:stack", "s"),
                                        List.of(pending, token))),
                                List.of())
                        .toString())
                .contains(
                        "https://me:${ENDPOINT_PASSWORD_1}@example.org/", "https://${ENDPOINT_PASSWORD_2}@example.org/")
                .doesNotContain("aws:stack");
        assertThat(export.notes()).anyMatch(note -> note.contains("filter and other attributes cannot be read"));
    }

    @Test
    void aWebhookSecretBecomesAVariable() {
        Export export = new Export(null);
        var signed = new AccountScan.Subscribed(
                "https", "https://example.org/", "000000000000", Map.of("Belfry.WebhookSecret", "****"));
        var topic = new AccountScan.Resource(Arn.parse(TOPIC + "t"), Map.of(), Map.of(), List.of(signed));

        assertThat(export.file(List.of(topic), List.of()).toString())
                .contains("\"Belfry.WebhookSecret\":\"${WEBHOOK_SECRET_1}\"");
        assertThat(export.notes()).anyMatch(note -> note.startsWith("Set WEBHOOK_SECRET_1"));
    }

    @Test
    void itSendsTheSessionTokenAndWaitsOutThrottling() throws IOException {
        AtomicInteger calls = new AtomicInteger();
        try (StandIn sqs = new StandIn(request -> calls.incrementAndGet() == 1
                        ? new StandIn.Response(400, "{\"__type\":\"x#RequestThrottled\"}")
                        : new StandIn.Response(200, "{}"));
                Session session = new Session(ClientProfile.find(
                        sqs.url(),
                        null,
                        Map.of("AWS_ACCESS_KEY_ID", "k", "AWS_SESSION_TOKEN", "token", "HOME", source.toString())
                                ::get))) {
            assertThat(new AccountScan(session).queues()).isEmpty();
            assertThat(sqs.requests)
                    .hasSize(2)
                    .allMatch(request -> "token".equals(request.headers().getFirst("x-amz-security-token")));
        }
    }

    @Test
    void queuesOfAServerThatIgnoresRegionsGoWhereItsClientsLookForThem() {
        Export export = new Export(null);
        var jobs = new AccountScan.Resource(
                Arn.parse("arn:aws:sqs:elasticmq:000000000000:jobs"),
                Map.of("RedrivePolicy", "{\"deadLetterTargetArn\":\"arn:aws:sqs:elasticmq:000000000000:dead\"}"),
                Map.of(),
                List.of());

        JsonNode queue = export.file(List.of(), List.of(export.asSeenIn("eu-west-1", jobs)))
                .at("/queues/jobs");

        assertThat(queue.path("region").asText()).isEqualTo("eu-west-1");
        assertThat(queue.at("/attributes/RedrivePolicy/deadLetterTargetArn").asText())
                .isEqualTo("arn:aws:sqs:eu-west-1:000000000000:dead");
        assertThat(export.notes()).singleElement().asString().contains("elasticmq", "--region");
    }

    @Test
    void aServerWithoutSnsIsNamedAsOne() throws Exception {
        try (StandIn sqs = new StandIn(
                        request -> new StandIn.Response(
                                400,
                                "<ErrorResponse><Error><Code>InvalidAction</Code><Message>Unknown action</Message></Error></ErrorResponse>"));
                BelfryProcess command = new BelfryProcess(
                        Main.class,
                        source,
                        Map.of("HOME", source.toString()),
                        List.of("export", "--endpoint-url", sqs.url()))) {
            assertThat(command.exitCode()).isOne();
            assertThat(command.output()).contains("--only queues");
        }
    }

    private String export(String url, String... options) throws Exception {
        List<String> arguments = new ArrayList<>(List.of("export", "--endpoint-url", url));
        arguments.addAll(List.of(options));
        try (BelfryProcess command =
                new BelfryProcess(Main.class, source, Map.of("HOME", source.toString()), arguments)) {
            assertThat(command.exitCode()).as(command.output()).isZero();
            // The notes follow the file.
            return command.output().substring(0, command.output().indexOf("Add arn:"));
        }
    }

    /** As the shards have them, so that the export's own reading is not the judge. */
    private static Map<String, Object> resourcesOf(TestServer server) {
        Catalog catalog = server.server().shards().catalog();
        Map<String, Object> all = new TreeMap<>();
        catalog.queues()
                .list("", "")
                .forEach(queue ->
                        all.put(queue.arn().toString(), List.of(queue.settings().attributes(), queue.tags())));
        for (TopicView topic : catalog.topics().list("", "")) {
            all.put(
                    topic.info().arn().toString(),
                    List.of(topic.info().settings().attributes(), topic.info().tags()));
            topic.subscriptionsFrom(0)
                    .forEach(each -> all.put(
                            each.topic() + " " + each.endpoint().address(),
                            List.of(each.settings().attributes(), each.owner(), each.status())));
        }
        return all;
    }
}
