package io.belfry.api.sns;

import static io.belfry.testing.AccessKeyClient.allow;
import static io.belfry.testing.Admin.eventually;
import static io.belfry.testing.Clients.uniqueName;
import static io.belfry.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.testing.Clients;
import io.belfry.testing.PlainHttp;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.services.sns.model.Subscription;

class SubscriptionSecretsTest extends SharedTopicTest {
    private static final String SECRET = "s3cr3t";
    private static final String SIGNING_SECRET = "whsec_" + SECRET.repeat(6);

    @ParameterizedTest
    @CsvSource({"ann:s3cr3t, ann:****", "s3cr3t, ****", "s3cr3t:, ****"})
    void onlyWhoeverMayChangeASubscriptionReadsItsUrlWhole(String credentials, String mask) {
        String subscription = aws.subscribe(topic, "http", urlWith(credentials), Map.of());
        try (Clients reader = root.newUser(
                                uniqueName(),
                                allow("sns:Get*", "*"),
                                allow("sns:List*", "*"),
                                allow("sns:Set*", topic + "-other"))
                        .clients();
                Clients manager = root.newUser(
                                uniqueName(), allow("sns:Get*", "*"), allow("sns:SetSubscriptionAttributes", topic))
                        .clients()) {
            assertThat(endpointAs(reader, subscription)).isEqualTo(urlWith(mask));
            assertThat(endpointAs(manager, subscription)).isEqualTo(urlWith(credentials));
            assertThat(endpointAs(aws, subscription)).isEqualTo(urlWith(credentials));
            for (Clients lister : List.of(reader, guest)) {
                assertThat(lister.sns()
                                .listSubscriptionsByTopic(call -> call.topicArn(topic))
                                .subscriptions())
                        .extracting(Subscription::endpoint)
                        .containsExactly(urlWith(mask));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"ann:" + SECRET, SECRET})
    void nothingThatDescribesASubscriptionShowsItsSecrets(String credentials) {
        String subscription =
                aws.subscribe(topic, "http", urlWith(credentials), Map.of("Belfry.WebhookSecret", SIGNING_SECRET));
        String ofTopic = "{'topic':'" + topic + "'}";
        assertThat(admin(root, "Doctor", ofTopic)).contains("****@").doesNotContain(SECRET);
        PlainHttp.get(firstConfirmationLink());
        webhook.answerWith(post -> 400);
        String messageId = publish(topic, "refused");
        String byArn = "{'arn':'" + subscription + "'}";

        assertThat(eventually(() -> admin(root, "ListUndelivered", byArn), kept -> kept.contains(messageId)))
                .doesNotContain(SECRET);
        assertThat(List.of(
                        admin(root, "Inventory", ofTopic),
                        admin(root, "ListSubscriptionStats", byArn),
                        admin(root, "Trace", "{'messageId':'" + messageId + "'}")))
                .allSatisfy(answer -> assertThat(answer).contains("****@").doesNotContain(SECRET));
        assertThat(admin(root, "Doctor", ofTopic)).doesNotContain(SECRET);
        assertThat(admin(root, "ListSubscriptionStats", "{'search':'" + SECRET + "'}"))
                .doesNotContain(subscription);
        assertThat(subscriptionAttributes(subscription)).containsEntry("Belfry.WebhookSecret", "****");
    }

    @Test
    void aRefusalThatQuotesTheEndpointLeavesOutItsCredentials() {
        String onlyHttps =
                "{'Effect':'Allow','Action':'sns:*','Resource':'*','Condition':{'StringLike':{'sns:Endpoint':'https:*'}}}";
        try (Clients user = root.newUser(uniqueName(), onlyHttps).clients()) {
            assertRefused(
                    "AuthorizationError",
                    urlWith("****"),
                    () -> user.subscribe(topic, "http", urlWith(SECRET), Map.of()));
        }
    }

    private String urlWith(String credentials) {
        return webhook.url().replace("://", "://" + credentials + "@");
    }

    private static String endpointAs(Clients caller, String subscription) {
        return caller.sns()
                .getSubscriptionAttributes(call -> call.subscriptionArn(subscription))
                .attributes()
                .get("Endpoint");
    }
}
