package io.belfry.monitoring.logs;

import io.belfry.broker.topic.DirectTopic;
import io.belfry.model.Arn;
import io.belfry.storage.Kind;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import io.belfry.storage.StoreKeys;

/**
 * A log group, which exists while it has events. The events are stored in chunks with consecutive numbers.
 *
 * @param endChunk the number that the next chunk gets
 */
public record LogGroup(Arn arn, long generation, long createdMillis, long firstChunk, long endChunk, long storedBytes) {
    public static final String STREAM = "deliveries";
    private static final String RESOURCE = "log-group:";

    public static Arn arnOf(String region, String account, String name) {
        return Arn.of("logs", region, account, RESOURCE + name);
    }

    /** The group for a topic's successful or failed deliveries. */
    public static Arn arnFor(Arn topic, boolean delivered) {
        String name = "sns/" + topic.region() + '/' + topic.account() + '/'
                + (DirectTopic.isForSms(topic) ? "DirectPublishToPhoneNumber" : topic.resource());
        return arnOf(topic.region(), topic.account(), delivered ? name : name + "/Failure");
    }

    /** The group's only stream, which is what policies are asked about. */
    public static Arn streamOf(Arn group) {
        return Arn.parse(group + ":log-stream:" + STREAM);
    }

    public String name() {
        return arn.resource().substring(RESOURCE.length());
    }

    static LogGroup decode(byte[] stored) {
        RecordReader in = new RecordReader(stored);
        return new LogGroup(in.arn(), in.number(), in.number(), in.number(), in.number(), in.number());
    }

    byte[] encode() {
        return new RecordWriter()
                .arn(arn)
                .number(generation)
                .number(createdMillis)
                .number(firstChunk)
                .number(endChunk)
                .number(storedBytes)
                .toBytes();
    }

    byte[] keyOfChunk(long number) {
        return StoreKeys.append(Kind.LOG_CHUNK.key(generation), number);
    }

    LogGroup withNewest(long bytes) {
        return new LogGroup(arn, generation, createdMillis, firstChunk, endChunk + 1, storedBytes + bytes);
    }

    LogGroup withoutOldest(long bytes) {
        return new LogGroup(arn, generation, createdMillis, firstChunk + 1, endChunk, storedBytes - bytes);
    }
}
