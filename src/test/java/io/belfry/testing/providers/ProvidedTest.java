package io.belfry.testing.providers;

import io.belfry.api.admin.GetRedrive;
import io.belfry.api.admin.Operation;
import io.belfry.api.admin.StartRedrive;
import io.belfry.api.admin.Trace;
import io.belfry.broker.resend.ResendProgress;
import io.belfry.cli.client.ClientProfile;
import io.belfry.cli.client.Session;
import io.belfry.model.Json;
import io.belfry.testing.Clients;
import io.belfry.testing.ServedTest;
import io.belfry.testing.TestServer;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import software.amazon.awssdk.services.sns.model.MessageAttributeValue;

/** Tests that share a server whose config file names providers, and that ask it what became of their messages. */
public abstract class ProvidedTest extends ServedTest {
    protected static final String SMS = "arn:aws:sns:us-east-1:000000000000:sms/direct";
    private static final AtomicInteger NUMBERS = new AtomicInteger(1000);

    private final Deque<AutoCloseable> standIns = new ArrayDeque<>();
    private Session session;

    public static <T> T eventually(Callable<T> read, Predicate<T> done) {
        return Awaitility.await()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofSeconds(30))
                .until(read, done);
    }

    @AfterAll
    void stopStandIns() throws Exception {
        for (AutoCloseable standIn : standIns) {
            standIn.close();
        }
    }

    protected <T extends AutoCloseable> T closedLater(T standIn) {
        standIns.push(standIn);
        return standIn;
    }

    protected <Q, A> A admin(Operation<Q, A> operation, Q request) {
        if (session == null) {
            Map<String, String> key = Map.of(
                    "AWS_ACCESS_KEY_ID",
                    TestServer.KEY_ID,
                    "AWS_SECRET_ACCESS_KEY",
                    TestServer.SECRET,
                    "AWS_CONFIG_FILE",
                    folder + "/none",
                    "AWS_SHARED_CREDENTIALS_FILE",
                    folder + "/none");
            session = closedLater(new Session(ClientProfile.find(server.url(), null, key::get)));
        }
        return session.admin(operation, request);
    }

    /** Stops the server, and starts it on the same data with another config file. */
    protected void restartWith(String yaml) throws IOException {
        server.close();
        session = null;
        serve(yaml);
    }

    /** Waits until the message's only copy has this outcome, and gives the reason. */
    protected String awaitOutcome(String messageId, String outcome) {
        return eventually(
                        () -> admin(Trace.OPERATION, new Trace.Request(messageId, null))
                                .subscriptions()
                                .get(0),
                        copy -> copy.outcome().equals(outcome))
                .detail();
    }

    protected void redrive(String arn) {
        admin(StartRedrive.OPERATION, new StartRedrive.Request(arn, null, null, null, null, false));
        eventually(
                () -> admin(GetRedrive.OPERATION, new GetRedrive.Request(arn)).state(),
                state -> state != ResendProgress.State.RUNNING);
    }

    protected static String newNumber() {
        return "+1202555" + NUMBERS.incrementAndGet();
    }

    /** @param attributes names and values in turn, as for {@link #push} */
    protected String text(String number, String message, String... attributes) {
        return sns.publish(
                        call -> call.phoneNumber(number).message(message).messageAttributes(attributesOf(attributes)))
                .messageId();
    }

    /** Publishes a payload, written with single quotes, under the endpoint's platform. */
    protected String push(String endpoint, String payload, String... attributes) {
        String message = Json.write(Json.object().put(endpoint.split("/", -1)[1], json(payload)));
        return sns.publish(call -> call.targetArn(endpoint)
                        .messageStructure("json")
                        .message(message)
                        .messageAttributes(attributesOf(attributes)))
                .messageId();
    }

    protected void setSms(String name, String value) {
        sns.setSMSAttributes(call -> call.attributes(Map.of(name, value)));
    }

    protected boolean isOptedOut(String number) {
        return sns.checkIfPhoneNumberIsOptedOut(call -> call.phoneNumber(number))
                .isOptedOut();
    }

    protected String newApplication(String platform, Map<String, String> attributes) {
        return sns.createPlatformApplication(call ->
                        call.name(Clients.uniqueName()).platform(platform).attributes(attributes))
                .platformApplicationArn();
    }

    protected String newEndpoint(String application, String token) {
        return sns.createPlatformEndpoint(
                        call -> call.platformApplicationArn(application).token(token))
                .endpointArn();
    }

    protected boolean isEnabled(String endpoint) {
        return Boolean.parseBoolean(sns.getEndpointAttributes(call -> call.endpointArn(endpoint))
                .attributes()
                .get("Enabled"));
    }

    protected static Map<String, MessageAttributeValue> attributesOf(String... pairs) {
        Map<String, MessageAttributeValue> attributes = new HashMap<>();
        for (int i = 0; i < pairs.length; i += 2) {
            attributes.put(
                    pairs[i],
                    MessageAttributeValue.builder()
                            .dataType("String")
                            .stringValue(pairs[i + 1])
                            .build());
        }
        return attributes;
    }
}
