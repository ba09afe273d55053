package io.belfry.broker.kms;

import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;

/**
 * What is stored for a key of an outside KMS: one secret that the service generated, encrypted under that key. Locks
 * are made with the secret, so no message needs a call to the service.
 *
 * @param id from the same sequence as the ids of {@link KmsKey.Version}
 */
public record OutsideKmsKey(String arn, int id, byte[] encrypted) {
    static OutsideKmsKey decode(RecordReader in) {
        return new OutsideKmsKey(in.text(), in.integer(), in.bytes());
    }

    RecordWriter encode() {
        return new RecordWriter().text(arn).number(id).bytes(encrypted);
    }
}
