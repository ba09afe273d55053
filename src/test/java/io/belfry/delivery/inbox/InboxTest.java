package io.belfry.delivery.inbox;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.api.admin.ClearInbox;
import io.belfry.api.admin.InboxQuery;
import io.belfry.api.admin.ListInbox;
import io.belfry.broker.mobile.Platform;
import io.belfry.delivery.inbox.InboxItem.Channel;
import io.belfry.model.Json;
import io.belfry.server.ServerOptions;
import io.belfry.testing.Clients;
import io.belfry.testing.PlainHttp;
import io.belfry.testing.providers.ProvidedTest;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class InboxTest extends ProvidedTest {
    @Override
    protected ServerOptions.Mode mode() {
        return ServerOptions.Mode.DEV;
    }

    @BeforeEach
    void clear() {
        admin(ClearInbox.OPERATION, InboxQuery.ALL);
    }

    @Test
    void aMailCanBeConfirmedAndReadFromIt() {
        String topic = newTopic();
        aws.subscribe(topic, "email", "reader@example.org", Map.of());
        InboxItem confirmation = awaitItems(InboxQuery.ALL, 1).get(0);
        PlainHttp.get(confirmation.mail().subscribeUrl());
        String id = sns.publish(call -> call.topicArn(topic).subject("Shipped").message("It is on its way"))
                .messageId();

        InboxItem mail = awaitItems(new InboxQuery(Channel.EMAIL, "reader@example.org", confirmation.number()), 1)
                .get(0);
        assertThat(List.of(mail.messageId(), mail.topicArn(), mail.mail().subject()))
                .containsExactly(id, topic, "Shipped");
        assertThat(mail.text()).startsWith("It is on its way\n");
    }

    @Test
    void textsAndPushesAreShownAsTheyWouldLeaveAndOnlyToTheirAccount() {
        String number = newNumber();
        try (Clients other = new Clients(server.url(), "111122223333", "secret", "us-east-1")) {
            other.sns().publish(call -> call.phoneNumber(number).message("theirs"));
        }
        text(number, "a".repeat(161), "AWS.SNS.SMS.SenderID", "Shop");
        push(
                newEndpoint(newApplication("GCM", Map.of("PlatformCredential", "any")), "device"),
                "{'notification': {'title': 'Hi'}}");

        InboxItem push = awaitItems(new InboxQuery(Channel.PUSH, null, null), 1).get(0);
        assertThat(push.push()).isEqualTo(new InboxItem.Push(Platform.GCM, "device"));
        assertThat(Json.parse(push.text()).at("/message/notification/title").asText())
                .isEqualTo("Hi");
        assertThat(awaitItems(new InboxQuery(null, number, null), 1))
                .map(InboxItem::sms)
                .containsExactly(new InboxItem.Sms("Shop", false, 2));
        assertThat(admin(ClearInbox.OPERATION, new InboxQuery(Channel.SMS, null, null))
                        .cleared())
                .isEqualTo(1);
        assertThat(awaitItems(InboxQuery.ALL, 1)).containsExactly(push);
    }

    @Test
    void theOldestMakeRoom() {
        String first = text(newNumber(), "first");
        awaitOutcome(first, "delivered");
        String topic = newTopic();
        IntStream.range(0, 25).forEach(i -> aws.subscribe(topic, "sms", newNumber(), Map.of()));
        long last = awaitItems(InboxQuery.ALL, 1).get(0).number() + DevInbox.MAX_ITEMS;
        IntStream.range(0, DevInbox.MAX_ITEMS / 25).forEach(i -> publish(topic, "later"));
        awaitItems(new InboxQuery(null, null, last - 1), 1);

        assertThat(awaitItems(InboxQuery.ALL, 1))
                .hasSize(DevInbox.MAX_ITEMS)
                .noneMatch(item -> item.messageId().equals(first));
    }

    private List<InboxItem> awaitItems(InboxQuery query, int count) {
        return eventually(() -> admin(ListInbox.OPERATION, query).items(), items -> items.size() >= count);
    }
}
