package io.belfry.broker.kms;

/**
 * A client of a KMS outside this server. Its calls block and may throw {@link KmsRefusal}, which is transient if the
 * service gave no clear answer.
 */
public interface OutsideKms extends AutoCloseable {
    record Generated(String keyArn, byte[] encrypted) {}

    Generated generateSecret(String keyId);

    byte[] decrypt(OutsideKmsKey key);

    @Override
    void close();
}
