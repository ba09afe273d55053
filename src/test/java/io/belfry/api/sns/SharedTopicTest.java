package io.belfry.api.sns;

import static io.belfry.testing.AccessKeyClient.policy;
import static io.belfry.testing.Clients.uniqueName;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.testing.AccessKeyClient;
import io.belfry.testing.Clients;
import io.belfry.testing.PlainHttp;
import io.belfry.testing.ServedTest;
import io.belfry.testing.Webhook;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import software.amazon.awssdk.services.sns.model.Subscription;

/** Each test has a topic that two other accounts may subscribe to, and a webhook. */
abstract class SharedTopicTest extends ServedTest {
    static final String OWNER = "000000000000";
    static final String GUEST = "111111111111";
    static final String RIVAL = "222222222222";
    static final String ALLOW_GUESTS = "{'Effect':'Allow','Principal':{'AWS':['" + GUEST + "','" + RIVAL
            + "']},'Action':['sns:Subscribe','sns:ListSubscriptionsByTopic'],'Resource':'*'}";
    static final String FILTER = json("{'colour':['red']}");

    AccessKeyClient root;
    AccessKeyClient guestRoot;
    Clients guest;
    Clients rival;
    String topic;
    Webhook webhook;

    @BeforeAll
    void makeAccounts() {
        root = AccessKeyClient.rootOf(server);
        guestRoot = root.newRoot(GUEST);
        guest = guestRoot.clients();
        rival = root.newRoot(RIVAL).clients();
    }

    @AfterAll
    void closeClients() {
        guest.close();
        rival.close();
    }

    @BeforeEach
    void shareATopic() throws IOException {
        webhook = new Webhook();
        topic = aws.createTopic(uniqueName(), Map.of("Policy", policy(ALLOW_GUESTS)));
    }

    @AfterEach
    void closeWebhook() {
        webhook.close();
    }

    /** The link in the next notification that the webhook gets. */
    String unsubscribeLink() {
        int before = webhook.posts("Notification").size();
        publish(topic, "news");
        return webhook.await("Notification", before + 1).get(before).field("UnsubscribeURL");
    }

    /** Cancels the webhook's subscription by its link, and gives the link that restores it. */
    String cancelByLink() {
        int before = webhook.posts("UnsubscribeConfirmation").size();
        assertThat(PlainHttp.get(unsubscribeLink()).status()).isEqualTo(200);
        return webhook.await("UnsubscribeConfirmation", before + 1).get(before).field("SubscribeURL");
    }

    String firstConfirmationLink() {
        return webhook.await("SubscriptionConfirmation", 1).get(0).field("SubscribeURL");
    }

    List<String> listedArns() {
        return sns.listSubscriptionsByTopic(call -> call.topicArn(topic)).subscriptions().stream()
                .map(Subscription::subscriptionArn)
                .toList();
    }

    /** The answer of an admin call that succeeds, as its JSON text. */
    static String admin(AccessKeyClient key, String action, String singleQuotedRequest) {
        PlainHttp.Reply reply = key.post("belfry", "/admin/" + action, Map.of(), json(singleQuotedRequest));
        assertThat(reply.status()).as(reply.body()).isEqualTo(200);
        return reply.body();
    }

    static String tokenIn(String link) {
        return link.substring(link.indexOf("Token=") + "Token=".length());
    }

    static void set(Clients caller, String subscription, String name, String value) {
        caller.sns()
                .setSubscriptionAttributes(call ->
                        call.subscriptionArn(subscription).attributeName(name).attributeValue(value));
    }

    static String deadLettersTo(String queueArn) {
        return json("{'deadLetterTargetArn':'" + queueArn + "'}");
    }
}
