package io.belfry.broker.kms;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.api.admin.GetRedrive;
import io.belfry.api.admin.StartRedrive;
import io.belfry.api.admin.Trace;
import io.belfry.broker.redrive.Order;
import io.belfry.testing.Clients;
import io.belfry.testing.Configured;
import io.belfry.testing.StandIn;
import io.belfry.testing.providers.HttpStandIn;
import io.belfry.testing.providers.ProvidedTest;
import io.belfry.testing.providers.PushKeys;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every kind of target fails with an error that repeats the message. */
class EchoingTargetsTest extends ProvidedTest {
    private static final String SECRET = "pin4111";
    private static final String OPEN = "news2027";
    private static final Pattern MESSAGE = Pattern.compile(SECRET + "|" + OPEN);
    private static final String LEFT_OUT = "left out, as";

    private final ByteArrayOutputStream log = new ByteArrayOutputStream();
    private final PrintStream realErrors = System.err;
    private StandIn provider;

    @Override
    protected String config() throws Exception {
        System.setErr(new PrintStream(log, true, UTF_8));
        provider = closedLater(new StandIn(EchoingTargetsTest::echo));
        return """
                sms: {from: "+12025550100", twilio: {endpoint: "%1$s", account-sid: AC123, auth-token: token}}
                push: {fcm: {endpoint: "%1$s"}}
                functions:
                  remote: {endpoint: "%1$s", retries: 0}
                  local: {command: %2$s, retries: 0, concurrency: 1, trusted: true}
                  fed: {endpoint: "%1$s", queue: plain}
                  fed-later: {endpoint: "%1$s", queue: once-keyed}
                streams:
                  forwarded: {firehose: {endpoint: "%1$s"}, buffer-seconds: 1}
                  bucket: {s3: {endpoint: "%1$s", bucket: audit}, buffer-seconds: 1}
                topics:
                  feeding: {attributes: {KmsMasterKeyId: alias/aws/sns}, subscriptions: [{queue: plain}]}
                queues: {plain: {}, once-keyed: {attributes: {KmsMasterKeyId: alias/aws/sqs}}}
                """.formatted(provider.url(), EchoHandler.command());
    }

    @AfterAll
    void restoreErrors() {
        System.setErr(realErrors);
    }

    @AfterEach
    void nothingIsInClear() throws IOException {
        assertThat(log.toString(UTF_8)).doesNotContain(SECRET);
        try (Stream<Path> files = Files.walk(folder.resolve("data"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                assertThat(Files.readString(file, ISO_8859_1).contains(SECRET))
                        .as(file.toString())
                        .isFalse();
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "sms, +12025550123",
        "application, ''",
        "lambda, arn:aws:lambda:us-east-1:000000000000:function:remote",
        "firehose, arn:aws:firehose:us-east-1:000000000000:deliverystream/forwarded",
        "firehose, arn:aws:firehose:us-east-1:000000000000:deliverystream/bucket"
    })
    void aProvidersWordsAreKeptOnlyWithoutAKey(String protocol, String address) throws Exception {
        String endpoint = !address.isEmpty()
                ? address
                : newEndpoint(newApplication("GCM", PushKeys.generate().forFcm("shop", provider.url())), "device");
        assertOnlyOpenIsQuoted(subscribed(protocol, endpoint));
    }

    @Test
    void aLocalFunctionsOutputIsLoggedOnlyUntilItHasHadAKeyedMessage() {
        String topic = subscribed("lambda", "arn:aws:lambda:us-east-1:000000000000:function:local");
        assertThat(failureOf(publish(topic, OPEN))).contains(OPEN);
        eventually(() -> log.toString(UTF_8), text -> text.contains("printed " + OPEN));

        setTopic(topic, "KmsMasterKeyId", "alias/aws/sns");
        assertThat(failureOf(publish(topic, SECRET))).contains("the function failed", LEFT_OUT);
        assertThat(failureOf(publish(topic, SECRET + " crash")))
                .contains("status 7")
                .doesNotContain(SECRET);
        assertThat(log.toString(UTF_8)).contains("the output of this process is left out");
    }

    @Test
    void aQueueWithoutAKeyStillGuardsWhatItsTopicSent() {
        publish(Configured.TOPIC + "feeding", SECRET);
        eventually(
                () -> log.toString(UTF_8),
                text -> Pattern.compile("Feeding fed .*" + LEFT_OUT)
                        .matcher(text)
                        .find());
    }

    @Test
    void aMessageIsStillGuardedOnceItsQueueHasNoKey() {
        String queue =
                aws.sqs().getQueueUrl(call -> call.queueName("once-keyed")).queueUrl();
        aws.sqs().sendMessage(call -> call.queueUrl(queue).messageBody(SECRET).delaySeconds(2));
        aws.sqs().setQueueAttributes(call -> call.queueUrl(queue).attributesWithStrings(Map.of("KmsMasterKeyId", "")));

        eventually(
                () -> log.toString(UTF_8),
                text -> Pattern.compile("Feeding fed-later .*" + LEFT_OUT)
                        .matcher(text)
                        .find());
    }

    @Test
    void aDeadLetterThatHasLostItsLockIsStillNotQuoted() {
        String topic = aws.createTopic(Clients.uniqueName(), Map.of("KmsMasterKeyId", "alias/aws/sns"));
        String dead = aws.arnOf(aws.createQueueFor(topic, Clients.uniqueName()));
        String subscription = aws.subscribe(
                topic, "sms", newNumber(), Map.of("RedrivePolicy", json("{'deadLetterTargetArn':'" + dead + "'}")));
        awaitOutcome(publish(topic, SECRET), "dead-lettered");

        admin(
                StartRedrive.OPERATION,
                new StartRedrive.Request(subscription, Order.Source.DEAD_LETTER_QUEUE, null, null, null, false));
        assertThat(eventually(
                                () -> admin(GetRedrive.OPERATION, new GetRedrive.Request(subscription)),
                                redrive -> redrive.failed() == 1)
                        .problem())
                .contains(LEFT_OUT);
    }

    private void assertOnlyOpenIsQuoted(String topic) {
        assertThat(failureOf(publish(topic, OPEN))).contains(OPEN);
        setTopic(topic, "KmsMasterKeyId", "alias/aws/sns");
        assertThat(failureOf(publish(topic, SECRET))).contains(LEFT_OUT).doesNotContain(SECRET);
        sns.deleteTopic(call -> call.topicArn(topic));
    }

    private String subscribed(String protocol, String endpoint) {
        String topic = newTopic();
        aws.subscribe(
                topic,
                protocol,
                endpoint,
                protocol.equals("firehose")
                        ? Map.of("SubscriptionRoleArn", "arn:aws:iam::000000000000:role/r")
                        : Map.of());
        return topic;
    }

    private String failureOf(String messageId) {
        return eventually(
                () -> admin(Trace.OPERATION, new Trace.Request(messageId, null))
                        .subscriptions()
                        .get(0)
                        .detail(),
                detail -> !detail.isEmpty());
    }

    /** One answer, in the shapes of all the providers. */
    private static StandIn.Response echo(StandIn.Request request) {
        if (request.uri().equals("/token")) {
            return new StandIn.Response(200, json(HttpStandIn.GRANT.json()));
        }
        String body = request.headers().containsKey("X-Amz-Target")
                ? new String(
                        Base64.getDecoder()
                                .decode(request.json().at("/Records/0/Data").asText()),
                        UTF_8)
                : request.body();
        String said = MESSAGE.matcher(body).results().map(MatchResult::group).collect(Collectors.joining());
        return new StandIn.Response(
                400,
                json("{'code': 1, 'message': '%1$s', 'error': {'message': '%1$s'}, 's3': '<Code>%1$s</Code>'}")
                        .formatted(said));
    }
}
