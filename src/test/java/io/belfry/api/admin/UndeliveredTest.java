package io.belfry.api.admin;

import static io.belfry.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.api.admin.doctor.Problem;
import io.belfry.broker.redrive.Order;
import io.belfry.broker.topic.DeliveryOptions;
import io.belfry.common.meter.TopicCount;
import io.belfry.model.Arn;
import io.belfry.model.Json;
import io.belfry.server.ServerOptions;
import io.belfry.testing.Admin;
import io.belfry.testing.PlainHttp;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UndeliveredTest extends AdministeredTest {
    @Override
    protected ServerOptions.Mode mode() {
        return ServerOptions.Mode.DEV;
    }

    @Override
    protected String config() {
        return "kept: {budget-megabytes: 1}";
    }

    @Test
    void pagesGoThroughEverySubscriptionOnceAndDiscardingShowsInTheTrace() {
        String topic = newTopic();
        List<Inbox> inboxes = List.of(closedInbox(topic), closedInbox(topic), closedInbox(topic));
        publishMany(topic, 4, 1);
        String id = publish(topic, "last", "colour", "red");
        admin.awaitKept(topic, 15);

        List<ListUndelivered.Undelivered> all = new ArrayList<>();
        String token = null;
        do {
            var page = admin.call(ListUndelivered.OPERATION, new ListUndelivered.Request(topic, null, false, 5, token));
            all.addAll(page.deliveries());
            token = page.nextToken();
        } while (token != null);
        assertThat(all).hasSize(15).doesNotHaveDuplicates().allMatch(each -> each.message() == null);
        assertThat(admin.call(ListUndelivered.OPERATION, new ListUndelivered.Request(topic, id, true, null, null))
                        .deliveries())
                .hasSize(3)
                .allMatch(each -> each.message().text().equals("last")
                        && each.message().attributes().get("colour").value().equals("red"));

        assertThat(discard(inboxes.get(0).subscription(), id)).isOne();
        assertThat(discard(inboxes.get(1).subscription(), null)).isEqualTo(5);
        assertThat(admin.trace(id).subscriptions())
                .map(Trace.Copy::outcome)
                .containsExactlyInAnyOrder("discarded", "discarded", "kept");
        assertThat(discard(topic, null)).isEqualTo(9);
        assertThat(admin.kept(topic).deliveries()).isEmpty();
    }

    @Test
    void aFullBudgetStopsOnlyTheTopicThatFilledItUntilItsSubscriptionDropsItsOldest() {
        String topic = newTopic();
        Inbox inbox = closedInbox(topic);
        String large = "x".repeat(200_000);
        for (int count = 1; count <= 5; count++) {
            publish(topic, large);
            admin.awaitKept(topic, count);
            if (count == 3) {
                admin.finding(topic, Problem.KEPT_BUDGET_HALF_USED);
            }
        }

        assertThat(admin.finding(topic, Problem.KEPT_BUDGET_FULL).fix()).contains(inbox.subscription());
        assertRefused("ServiceUnavailable", "belfry redrive " + inbox.subscription(), () -> publish(topic, "m"));
        publish(newTopic(), "others go on");

        String oldest = admin.kept(topic).deliveries().get(0).messageId();
        setSubscription(inbox.subscription(), DeliveryOptions.WHEN_KEPT_IS_FULL, DeliveryOptions.DROP_OLDEST);
        admin.awaitOutcome(publish(topic, large), inbox.subscription(), "kept");
        assertThat(admin.awaitOutcome(oldest, inbox.subscription(), "discarded").detail())
                .contains("budget");
        assertThat(admin.finding(topic, Problem.KEPT_DROPPED).detail()).startsWith("1 kept message ");
        assertThat(discard(topic, null)).isEqualTo(5);
    }

    @ParameterizedTest
    @CsvSource({"false, Belfry.ArchivePolicy, FAILED", "true, ArchivePolicy, REPLAY_FAILED"})
    void aReplaysFailuresAreCountedWhereTheyAreShown(boolean fifo, String archive, TopicCount count) {
        String topic = fifo ? newFifoTopic() : newTopic();
        setTopic(topic, archive, json("{'MessageRetentionPeriod':1}"));
        publishMany(topic, 1, 1);
        admin.redrive(closedInbox(topic).subscription(), Order.Source.ARCHIVE);

        assertThat(server.server().shards().catalog().meters().read(Arn.parse(topic), count))
                .isOne();
        String url = server.url() + "/metrics";
        assertThat(PlainHttp.get(url).body()).contains("belfry_topic_failed_total{topic=\"" + topic + "\"} 1");
        assertThat(discard(topic, null)).isOne();
    }

    @Test
    void anotherAccountSeesAndChangesNothing() {
        String topic = newTopic();
        Inbox inbox = closedInbox(topic);
        String id = publish(topic, "secret");
        admin.awaitKept(topic, 1);

        try (Admin other = new Admin(server.url(), "111111111111")) {
            assertThat(other.kept(null).total()).isZero();
            assertThat(other.doctor(null).findings()).isEmpty();
            assertThat(other.call(Inventory.OPERATION, new Inventory.Request(null, null, null))
                            .topics())
                    .isEmpty();
            assertThatThrownBy(() -> other.trace(id)).hasMessageContaining("No trace");
            List<ThrowingCallable> calls = List.of(
                    () -> other.kept(inbox.subscription()),
                    () -> other.doctor(topic),
                    () -> other.redrive(inbox.subscription()),
                    () -> other.call(DiscardUndelivered.OPERATION, new DiscardUndelivered.Request(topic, null)),
                    () -> other.call(Peek.OPERATION, new Peek.Request(aws.arnOf(inbox.url()), null)),
                    () -> other.call(RecentMessages.OPERATION, new RecentMessages.Request(topic, 0L)));
            calls.forEach(call -> assertThatThrownBy(call).hasMessageContaining("another account"));
        }
        assertThat(discard(topic, null)).isOne();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    Nothing            | {}                        | 404 | ListUndelivered
    Trace              | not json                  | 400 | not valid for Trace
    Trace              | null                      | 400 | must be an object
    Trace              | {"messageID":"x"}         | 400 | messageID
    Trace              | {}                        | 400 | not a message id
    DiscardUndelivered | {}                        | 400 | is missing
    ListUndelivered    | {"limit":1001}            | 400 | from 1 to 1000
    ListUndelivered    | {"nextToken":"eA"}        | 400 | nextToken
    Inventory          | {"nextToken":"!"}         | 400 | nextToken
    Doctor             | {"topic":"absent"}        | 404 | does not exist
    StartRedrive       | {"source":"ELSEWHERE"}    | 400 | ARCHIVE
    TestFilter         | {"policy":"[]"}           | 400 | FilterPolicy
    """)
    void aBadRequestIsToldWhy(String action, String body, int status, String reason) {
        PlainHttp.Reply reply = PlainHttp.send(
                "POST", server.url() + AdminApi.PATH + action, Map.of("Content-Type", "application/json"), body);
        assertThat(reply.status()).isEqualTo(status);
        assertThat(Json.parse(reply.body()).path("message").asText()).contains(reason);
    }

    private long discard(String arn, String messageId) {
        return admin.call(DiscardUndelivered.OPERATION, new DiscardUndelivered.Request(arn, messageId))
                .discarded();
    }
}
