package io.belfry.broker.kms;

import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;

/**
 * What is stored for a key of an outside KMS: one secret that the key generated, as the key encrypted it. That secret
 * makes the locks, so the outside service is on no message's path.
 *
 * @param id as a {@link KmsKey.Version}'s
 */
public record OutsideKmsKey(String arn, int id, byte[] encrypted) {
    static OutsideKmsKey decode(RecordReader in) {
        return new OutsideKmsKey(in.text(), in.integer(), in.bytes());
    }

    RecordWriter encode() {
        return new RecordWriter().text(arn).number(id).bytes(encrypted);
    }
}
