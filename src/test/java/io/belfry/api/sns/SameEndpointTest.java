package io.belfry.api.sns;

import static io.belfry.testing.AccessKeyClient.policy;
import static io.belfry.testing.Clients.uniqueName;
import static io.belfry.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.testing.PlainHttp;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two accounts subscribe the same endpoint to a topic. */
class SameEndpointTest extends SharedTopicTest {
    @ParameterizedTest
    @ValueSource(strings = {"pending", "confirmed by link", "confirmed by its owner"})
    void aQueuesOwnerGetsACleanSubscription(String state) {
        String queue = aws.createQueueFor(topic, uniqueName());
        String old = guest.subscribe(topic, "sqs", aws.arnOf(queue), guestsSettings());
        String confirming = takeEnvelope(queue).path("SubscribeURL").asText();
        if (state.endsWith("link")) {
            PlainHttp.get(confirming);
        } else if (state.endsWith("owner")) {
            sns.confirmSubscription(call -> call.topicArn(topic).token(tokenIn(confirming)));
            assertThat(subscriptionAttributes(old)).doesNotContainKey("RedrivePolicy");
        }

        String clean = aws.subscribe(topic, "sqs", aws.arnOf(queue), RAW);
        assertReplaced(old, clean, confirming);
        assertThat(listedArns()).containsExactly(clean);
        publish(topic, "unfiltered");
        assertThat(takeBodies(queue, 1)).containsExactly("unfiltered");
    }

    @ParameterizedTest
    @ValueSource(strings = {"pending", "confirmed", "cancelled"})
    void aTopicsOwnerGetsACleanSubscription(String state) {
        String old = guest.subscribe(topic, "http", webhook.url(), Map.of());
        String oldLink = firstConfirmationLink();
        if (state.equals("pending")) {
            publish(topic, "skipped");
        } else {
            PlainHttp.get(oldLink);
        }
        if (state.equals("cancelled")) {
            oldLink = cancelByLink();
        } else {
            guestsSettings().forEach((name, value) -> set(guest, old, name, value));
        }

        String clean = webhook.subscribeTo(aws, topic, Map.of());
        assertReplaced(old, clean, oldLink);
        assertThat(admin(root, "ListUndelivered", "{'arn':'" + clean + "'}")).contains(json("'total':0"));
        sns.unsubscribe(call -> call.subscriptionArn(clean));
        assertThat(PlainHttp.get(oldLink).status()).isEqualTo(400);
    }

    @Test
    void aGuestNeitherGetsNorDisplacesWhatOthersSubscribed() {
        String text = aws.subscribe(topic, "sms", "+12025550100", Map.of());
        String queue = rival.arnOf(rival.createQueueFor(topic, uniqueName()));
        String rivals = rival.subscribe(topic, "sqs", queue, Map.of());
        String hook = webhook.subscribeTo(aws, topic, Map.of());
        Map.of("sms", "+12025550100", "sqs", queue, "http", webhook.url())
                .forEach((protocol, endpoint) -> assertRefused(
                        "AuthorizationError",
                        "Another account",
                        () -> guest.subscribe(topic, protocol, endpoint, Map.of())));

        // The topic's owner does not interrupt what a queue's own account has subscribed.
        assertThat(aws.subscribe(topic, "sqs", queue, Map.of())).isEqualTo(rivals);
        assertThat(listedArns()).containsExactly(text, rivals, hook);
    }

    @Test
    void aTopicThatIsMadeAgainHonoursNoOldToken() {
        webhook.subscribeTo(guest, topic, Map.of());
        String unsubscribing = unsubscribeLink();
        String restoring = cancelByLink();
        sns.deleteTopic(call -> call.topicArn(topic));
        aws.createTopic(nameOf(topic), Map.of("Policy", policy(ALLOW_GUESTS)));
        String fresh = webhook.subscribeTo(aws, topic, Map.of());

        assertThat(PlainHttp.get(restoring).status()).isEqualTo(400);
        PlainHttp.get(unsubscribing);
        assertThat(listedArns()).containsExactly(fresh);
    }

    @Test
    void theConfigFileReplacesAGuestsSubscriptionAndNeedsNoGrantForItsOwn() throws IOException {
        String queue = aws.createQueueFor(topic, uniqueName());
        String old = guest.subscribe(topic, "sqs", aws.arnOf(queue), guestsSettings());
        String token = takeEnvelope(queue).path("Token").asText();
        stopAndServe("""
                topics:
                  %s:
                    subscriptions:
                      - {protocol: sqs, endpoint: "%s"}
                      - {protocol: http, endpoint: "%s", account: "333333333333"}
                """.formatted(nameOf(topic), aws.arnOf(queue), webhook.url()));

        assertThat(PlainHttp.get(firstConfirmationLink()).status()).isEqualTo(200);
        assertReplaced(
                old,
                listedArns().get(0),
                server.url() + "/?Action=ConfirmSubscription&TopicArn=" + topic + "&Token=" + token);
    }

    @Test
    void theConfigFileVouchesForAGuestOnlyWhileItDeclaresTheSubscription() throws IOException {
        setTopic(topic, "Policy", policy(ALLOW_GUESTS.replace(GUEST, RIVAL)));
        stopAndServe("topics: {%s: {subscriptions: [{protocol: http, endpoint: '%s', account: '%s'}]}}"
                .formatted(nameOf(topic), webhook.url(), GUEST));
        String subscription = PlainHttp.get(firstConfirmationLink()).xml("//SubscriptionArn");
        set(guest, subscription, "FilterPolicy", FILTER);

        stopAndServe("");

        assertRefused("AuthorizationError", "may no longer", () -> set(guest, subscription, "FilterPolicy", "{}"));
        assertThat(admin(root, "Doctor", "{'topic':'" + topic + "'}")).contains("SUBSCRIBER_NOT_ALLOWED");
    }

    private void stopAndServe(String config) throws IOException {
        closeClients();
        server.close();
        serve(config);
        makeAccounts();
    }

    private Map<String, String> guestsSettings() {
        String deadLetters = guest.arnOf(guest.createQueueFor(topic, uniqueName()));
        return Map.of("FilterPolicy", FILTER, "RedrivePolicy", deadLettersTo(deadLetters), "Belfry.Paused", "false");
    }

    private void assertReplaced(String old, String clean, String oldConfirmationLink) {
        assertThat(clean).isNotEqualTo(old);
        assertThat(subscriptionAttributes(clean))
                .containsEntry("Owner", OWNER)
                .containsEntry("SubscriptionPrincipal", "arn:aws:iam::" + OWNER + ":root")
                .containsEntry("PendingConfirmation", "false")
                .doesNotContainKeys("FilterPolicy", "RedrivePolicy", "Belfry.Paused");
        assertRefused("NotFound", "", () -> set(guest, old, "FilterPolicy", FILTER));
        assertRefused("AuthorizationError", "", () -> set(guest, clean, "FilterPolicy", FILTER));
        assertThat(PlainHttp.get(oldConfirmationLink).status()).isEqualTo(400);
    }
}
