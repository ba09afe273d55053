package io.belfry.monitoring.logs;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.broker.topic.StatusLog;
import io.belfry.broker.topic.TopicView;
import io.belfry.common.crypto.Sealer;
import io.belfry.model.Arn;
import io.belfry.monitoring.logs.WaitingEntries.Effect;
import io.belfry.storage.Body;
import io.belfry.testing.ServedTest;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WaitingEntriesTest extends ServedTest {
    @Test
    void successesFillHalfOfTheRoomAndFailuresTheRest() {
        TopicView topic = subscribedTopic();
        WaitingEntries waiting = new WaitingEntries(100_000);
        assertThat(IntStream.range(0, 20).mapToObj(i -> waiting.add(entry(topic, body(), true))))
                .startsWith(Effect.URGENT, Effect.ADDED, Effect.ADDED, Effect.ADDED, Effect.REFUSED);
        IntStream.range(0, 20).forEach(i -> waiting.add(entry(topic, body(), false)));
        assertThat(waiting.takeAll()).hasSize(9);
        assertThat(waiting.add(entry(topic, body(), true))).isNotEqualTo(Effect.REFUSED);
    }

    @Test
    void copiesOfOneMessageCountItsBodyOnce() {
        TopicView topic = subscribedTopic();
        WaitingEntries waiting = new WaitingEntries(100_000);
        Body shared = body();
        IntStream.range(0, 50).forEach(i -> waiting.add(entry(topic, shared, true)));
        assertThat(waiting.takeAll()).hasSize(50);
    }

    private TopicView subscribedTopic() {
        String topic = newTopic();
        newInbox(topic, RAW);
        return requireNonNull(server.server().shards().catalog().topics().get(Arn.parse(topic)));
    }

    private static Body body() {
        return Body.stored(new byte[10_000], new Sealer(1, new byte[Sealer.KEY_BYTES]));
    }

    private static StatusLog.Entry entry(TopicView topic, Body body, boolean delivered) {
        return new StatusLog.Entry(
                topic.info(), topic.subscriptionsFrom(0).iterator().next(), body, delivered, 0, "", 1, 1);
    }
}
