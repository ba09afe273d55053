package io.belfry.monitoring.logs;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.belfry.broker.topic.DirectTopic;
import io.belfry.broker.topic.Endpoint;
import io.belfry.broker.topic.Feedback;
import io.belfry.broker.topic.StatusLog;
import io.belfry.model.Ids;
import io.belfry.model.Json;
import io.belfry.model.Publication;
import io.belfry.storage.LockedBody;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;

/** Decides which delivery outcomes are logged and in which log group, and formats them as AWS does. */
final class StatusRecords {
    private static final DateTimeFormatter TIMESTAMP =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS", Locale.ROOT).withZone(ZoneOffset.UTC);

    private StatusRecords() {}

    static boolean isWanted(StatusLog.Entry entry) {
        Feedback.Channel channel = entry.topic()
                .settings()
                .feedback()
                .channelOf(entry.subscription().endpoint().protocol());
        if (!entry.delivered()) {
            return channel.failureRole() != null;
        }
        Integer percent = channel.sampleRate();
        return channel.successRole() != null
                && (percent == null || ThreadLocalRandom.current().nextInt(100) < percent);
    }

    static Chunk.Line render(StatusLog.Entry entry) {
        Endpoint endpoint = DirectTopic.endpointOf(entry.subscription(), entry.body());
        Publication publication = entry.body().publication();
        ObjectNode record = Json.object();
        ObjectNode notification = record.putObject("notification");
        // A digest would let a reader confirm a guess at the text, and the topic's KMS key does not protect the log.
        if (!(entry.body() instanceof LockedBody)) {
            notification.put(
                    "messageMD5Sum",
                    entry.body().content().forProtocol(endpoint.protocol()).md5());
        }
        notification
                .put("messageId", publication.messageId().toString())
                .put("topicArn", entry.topic().arn().toString())
                .put("timestamp", TIMESTAMP.format(Instant.ofEpochMilli(publication.timestampMillis())));
        if (DirectTopic.is(entry.topic().arn())) {
            record.withObjectProperty("notification").remove("topicArn");
        }
        ObjectNode delivery = record.putObject("delivery")
                .put(
                        "deliveryId",
                        deliveryId(publication.messageId(), entry.subscription().id())
                                .toString())
                .put("destination", endpoint.masked())
                .put("providerResponse", entry.response())
                .put("dwellTimeMs", Math.max(0, entry.atMillis() - publication.timestampMillis()))
                .put("attempts", entry.attempts());
        if (entry.statusCode() != 0) {
            delivery.put("statusCode", entry.statusCode());
        }
        record.put("status", entry.delivered() ? "SUCCESS" : "FAILURE");
        return new Chunk.Line(entry.atMillis(), Json.write(record));
    }

    /** The same for every attempt to bring one message to one subscription. */
    private static UUID deliveryId(UUID message, UUID subscription) {
        return Ids.random(
                new SplittableRandom(message.getLeastSignificantBits() ^ subscription.getLeastSignificantBits()));
    }
}
