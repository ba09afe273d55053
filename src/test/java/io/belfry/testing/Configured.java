package io.belfry.testing;

import io.belfry.broker.shard.Catalog;
import io.belfry.broker.shard.Shards;
import io.belfry.broker.topic.KeptDelivery;
import io.belfry.common.meter.SubscriptionCount;
import io.belfry.config.Config;
import io.belfry.model.Arn;
import io.belfry.model.Clock;
import io.belfry.server.ServerOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.awaitility.Awaitility;

/** Servers with a config file, and what tests ask of them through the admin API. */
public final class Configured {
    public static final String TOPIC = "arn:aws:sns:us-east-1:000000000000:";
    public static final String QUEUE = "arn:aws:sqs:us-east-1:000000000000:";

    private Configured() {}

    /** The config file and the data folder are in this folder, so that a second call is a restart. */
    public static TestServer start(Path folder, String yaml) throws IOException {
        Map<String, String> environment = new HashMap<>(TestServer.ENVIRONMENT);
        environment.put("PATH", System.getenv("PATH"));
        Config config = Config.load(Files.writeString(folder.resolve("belfry.yaml"), yaml), environment::get);
        return new TestServer(new ServerOptions(
                "127.0.0.1",
                0,
                folder.resolve("data"),
                false,
                ServerOptions.Mode.DEV,
                config,
                Clock.SYSTEM,
                environment::get));
    }

    public static String publish(Clients aws, String topic, String message) {
        return aws.sns()
                .publish(call -> call.topicArn(TOPIC + topic).message(message))
                .messageId();
    }

    /** The reasons of the topic's kept deliveries, once there are that many. */
    public static List<String> awaitKept(TestServer server, String topic, int count) {
        Arn arn = Arn.parse(TOPIC + topic);
        Shards shards = server.server().shards();
        return soon().until(
                        () -> shards.ask(
                                        arn,
                                        state -> shards.catalog().topics().get(arn).subscriptionsFrom(0).stream()
                                                .flatMap(subscription ->
                                                        state.topics().kept().list(subscription.arn(), 1000).stream())
                                                .map(KeptDelivery::reason)
                                                .toList())
                                .await(),
                        reasons -> reasons.size() == count);
    }

    /** A count of the topic's first subscription. */
    public static long count(TestServer server, String topic, SubscriptionCount count) {
        Arn arn = Arn.parse(TOPIC + topic);
        Catalog catalog = server.server().shards().catalog();
        return catalog.meters()
                .topic(arn)
                .subscription(catalog.topics()
                        .get(arn)
                        .subscriptionsFrom(0)
                        .iterator()
                        .next()
                        .id())
                .get(count);
    }

    public static org.awaitility.core.ConditionFactory soon() {
        return Awaitility.await().pollInterval(Duration.ofMillis(20)).atMost(Duration.ofSeconds(60));
    }
}
