package io.belfry.broker.kms;

import io.belfry.model.Arn;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;

/** A second name for a KMS key. Pointing it at another key affects only new messages. */
public record Alias(Arn arn, Arn key, long createdMillis, long updatedMillis) {
    static Alias decode(RecordReader in) {
        return new Alias(in.arn(), in.arn(), in.number(), in.number());
    }

    byte[] encode() {
        return new RecordWriter()
                .arn(arn)
                .arn(key)
                .number(createdMillis)
                .number(updatedMillis)
                .toBytes();
    }
}
