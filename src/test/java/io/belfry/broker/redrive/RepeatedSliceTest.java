package io.belfry.broker.redrive;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.api.admin.AdministeredTest;
import io.belfry.broker.shard.Shards;
import io.belfry.broker.topic.SubscriptionName;
import io.belfry.common.model.Arn;
import io.belfry.testing.Clients;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** After a crash or a shard's move, a job goes on from its stored position, which can be a slice behind. */
class RepeatedSliceTest extends AdministeredTest {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFifoQueueGetsEachReplayOnce(boolean toTopic) {
        String topic = aws.createTopic(
                Clients.uniqueName() + ".fifo", Map.of("ArchivePolicy", json("{'MessageRetentionPeriod':'1'}")));
        List<String> sent = publishMany(topic, 3, 1);
        String queue = aws.createQueueFor(topic, Clients.uniqueName() + ".fifo");
        SubscriptionName name = SubscriptionName.of(Arn.parse(aws.subscribe(topic, "sqs", aws.arnOf(queue), RAW)));
        Shards shards = server.server().shards();

        for (int replay = 0; replay < 2; replay++) {
            Job job = new Job(shards, new Order(name, Order.Source.ARCHIVE, 0, Long.MAX_VALUE, 0, toTopic, false));
            job.check().compose(possible -> job.save()).await();
            job.runSlice(System.currentTimeMillis()).await();
            Job resumed = shards.ask(
                            name.topic(),
                            state -> Job.decode(
                                    shards,
                                    state.context().transaction().get(Job.keyOf(name)),
                                    state.context().sealer()))
                    .await();
            resumed.runSlice(System.currentTimeMillis()).await();
            sns.publish(call -> call.topicArn(topic)
                    .message("end")
                    .messageGroupId("g0")
                    .messageDeduplicationId(Clients.uniqueName()));

            assertThat(resumed.progress().delivered()).isEqualTo(3 + replay);
            assertThat(takeBodies(queue, 4 + replay))
                    .startsWith(sent.toArray(String[]::new))
                    .endsWith("end");
            assertThat(visible(queue)).isZero();
        }
    }
}
