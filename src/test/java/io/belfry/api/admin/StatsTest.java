package io.belfry.api.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.testing.AccessKeyClient;
import io.belfry.testing.Admin;
import io.belfry.testing.Webhook;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StatsTest extends AdministeredTest {
    @Test
    void searchesRanksAndPagesQueues() {
        List.of("rank-a", "rank-b", "rank-c").forEach(name -> aws.createQueue(name, Map.of()));
        send("rank-c", "one");

        ListQueueStats.Answer first = queues("RANK-", 0, 2);
        assertThat(first.total()).isEqualTo(3);
        assertThat(first.items()).extracting(queue -> nameOf(queue.arn())).containsExactly("rank-c", "rank-a");
        assertThat(first.items().get(0).visible()).isOne();
        assertThat(queues("rank-", 2, 2).items())
                .extracting(queue -> nameOf(queue.arn()))
                .containsExactly("rank-b");
        assertThatThrownBy(() -> queues("", -1, 2)).hasMessageContaining("offset");
        assertThatThrownBy(() -> queues("", 0, 201)).hasMessageContaining("limit");
    }

    @Test
    void putsTheWorstEdgeOfAFanOutFirst() {
        String topic = newTopic();
        Inbox healthy = newInbox(topic, Map.of("FilterPolicy", json("{'kind':['a']}")));
        Inbox closed = closedInbox(topic);
        publish(topic, "passes", "kind", "a");
        publish(topic, "is stopped", "kind", "b");
        admin.awaitKept(closed.subscription(), 2);

        List<SubscriptionStats> edges = Admin.eventually(
                () -> admin.call(ListSubscriptionStats.OPERATION, subscriptions(topic, null))
                        .items(),
                found -> found.get(1).delivered() == 1);
        assertThat(edges)
                .extracting(SubscriptionStats::arn)
                .containsExactly(closed.subscription(), healthy.subscription());
        assertThat(edges)
                .extracting(SubscriptionStats::condition)
                .containsExactly(SubscriptionHealth.FAILING, SubscriptionHealth.HEALTHY);
        assertThat(edges).extracting(SubscriptionStats::kept).containsExactly(2L, 0L);
        assertThat(edges).extracting(SubscriptionStats::filtered).containsExactly(0L, 1L);
        assertThat(edges).extracting(SubscriptionStats::queued).containsExactly(0L, 1L);
    }

    @Test
    void neitherShowsNorFindsAnEndpointsPassword() throws IOException {
        try (Webhook hook = new Webhook()) {
            String topic = newTopic();
            aws.subscribe(topic, "http", hook.url().replace("//", "//ann:hunter2@"), Map.of());
            assertThat(admin.call(ListSubscriptionStats.OPERATION, subscriptions(topic, "hunter"))
                            .total())
                    .isZero();
            assertThat(admin.call(ListSubscriptionStats.OPERATION, subscriptions(topic, "ann"))
                            .items())
                    .singleElement()
                    .asString()
                    .doesNotContain("hunter2");
        }
    }

    @Test
    void countsOnlyWhatTheCallerMaySee() {
        String topic = newTopic();
        newInbox(topic, RAW);
        newTopic();
        AccessKeyClient root = AccessKeyClient.rootOf(server);
        AccessKeyClient user = root.newUser(
                "counter",
                AccessKeyClient.allow("belfry:*", "*"),
                AccessKeyClient.allow("sns:ListSubscriptionsByTopic", topic));

        DescribeTotals.Answer totals = user.admin(DescribeTotals.OPERATION, new DescribeTotals.Request());
        assertThat(totals.topics().count()).isOne();
        assertThat(totals.queues().count()).isZero();
        assertThat(user.admin(ListSubscriptionStats.OPERATION, subscriptions(null, null))
                        .items())
                .singleElement()
                .satisfies(edge -> assertThat(edge.queued()).isNull());
        assertThat(root.newRoot("111111111111")
                        .admin(DescribeTotals.OPERATION, new DescribeTotals.Request())
                        .regions())
                .isEmpty();
    }

    private ListQueueStats.Answer queues(String search, int offset, int limit) {
        return admin.call(
                ListQueueStats.OPERATION,
                new ListQueueStats.Request(null, search, false, ListQueueStats.Ranking.BACKLOG, offset, limit));
    }

    private static ListSubscriptionStats.Request subscriptions(String topic, String search) {
        return new ListSubscriptionStats.Request(topic, null, search, false, false, 0, null);
    }
}
