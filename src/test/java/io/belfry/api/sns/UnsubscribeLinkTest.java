package io.belfry.api.sns;

import static io.belfry.testing.AccessKeyClient.allow;
import static io.belfry.testing.Clients.uniqueName;
import static io.belfry.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.model.Json;
import io.belfry.testing.Clients;
import io.belfry.testing.PlainHttp;
import io.belfry.testing.Webhook;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class UnsubscribeLinkTest extends SharedTopicTest {
    @Test
    void anArnAloneEndsNothing() {
        for (String subscription : List.of(
                webhook.subscribeTo(aws, topic, Map.of()), newInbox(topic, RAW).subscription())) {
            PlainHttp.Reply unsigned =
                    PlainHttp.get(server.url() + "/?Action=Unsubscribe&SubscriptionArn=" + subscription);
            assertThat(unsigned.xml("//Error/Code")).isEqualTo("AuthorizationError");
            assertRefused(
                    "AuthorizationError",
                    "",
                    () -> guest.sns().unsubscribe(call -> call.subscriptionArn(subscription)));
            for (String method : List.of("GET", "POST")) {
                PlainHttp.Reply page = PlainHttp.send(
                        method, server.url() + "/unsubscribe.html?SubscriptionArn=" + subscription, Map.of(), "");
                assertThat(page.status()).isEqualTo(403);
                assertThat(page.body()).contains("link in a newer message");
            }
        }
        assertThat(topicAttributes(topic)).containsEntry("SubscriptionsConfirmed", "2");
    }

    @Test
    void aSecretEndsOnlyItsOwnSubscription() throws IOException {
        String own = webhook.subscribeTo(aws, topic, Map.of());
        try (Webhook second = new Webhook()) {
            String other = second.subscribeTo(aws, topic, Map.of());
            String link = unsubscribeLink();
            assertThat(link).contains("SubscriptionArn=" + own + "&Secret=");
            for (String wrong :
                    List.of(link.replace(own, other), link + "0", link.substring(0, link.length() - 1) + "z")) {
                assertThat(PlainHttp.get(wrong).status()).isEqualTo(403);
            }
            assertThat(listedArns()).containsExactly(own, other);

            assertThat(PlainHttp.get(link).status()).isEqualTo(200);
            assertThat(PlainHttp.get(link).status()).isEqualTo(200);
            assertThat(listedArns()).containsExactly("Deleted", other);
        }
    }

    @Test
    void aSubscriptionThatNeededNoConfirmationNeedsASignedPermittedCall() {
        Inbox inbox = newInbox(topic, Map.of());
        publish(topic, "news");
        assertThat(PlainHttp.get(
                                takeEnvelope(inbox.url()).path("UnsubscribeURL").asText())
                        .status())
                .isEqualTo(403);
        try (Clients reader = root.newUser(uniqueName(), allow("sns:Get*", "*")).clients();
                Clients manager = root.newUser(uniqueName(), allow("sns:Unsubscribe", topic))
                        .clients()) {
            assertRefused(
                    "AuthorizationError",
                    "SNS:Unsubscribe",
                    () -> reader.sns().unsubscribe(call -> call.subscriptionArn(inbox.subscription())));
            assertThat(listedArns()).containsExactly(inbox.subscription());

            manager.sns().unsubscribe(call -> call.subscriptionArn(inbox.subscription()));
        }
        assertThat(listedArns()).isEmpty();
    }

    @Test
    void aQueueThatHadToConfirmCanLeaveByItsLinkOrByItsAccountsCall() {
        String queue = guest.createQueueFor(topic, uniqueName());
        String subscription = aws.subscribe(topic, "sqs", guest.arnOf(queue), Map.of());
        PlainHttp.get(nextField(queue, "SubscribeURL"));
        publish(topic, "news");
        assertThat(PlainHttp.get(nextField(queue, "UnsubscribeURL")).status()).isEqualTo(200);
        assertThat(listedArns()).containsExactly("Deleted");

        PlainHttp.get(nextField(queue, "SubscribeURL"));
        assertThat(listedArns()).containsExactly(subscription);
        guest.sns().unsubscribe(call -> call.subscriptionArn(subscription));
        assertThat(listedArns()).isEmpty();
    }

    @Test
    void onlyTheLinkThatFollowedACancellationUndoesIt() {
        String subscription = webhook.subscribeTo(aws, topic, Map.of());
        String restoring = cancelByLink();
        assertThat(PlainHttp.get(firstConfirmationLink()).status()).isEqualTo(400);
        assertThat(listedArns()).containsExactly("Deleted");

        assertThat(PlainHttp.get(restoring).status()).isEqualTo(200);
        assertThat(listedArns()).containsExactly(subscription);
    }

    private String nextField(String guestsQueue, String name) {
        return Json.parse(guest.take(guestsQueue, 1).get(0).body()).path(name).asText();
    }
}
