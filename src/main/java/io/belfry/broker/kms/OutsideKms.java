package io.belfry.broker.kms;

/** A key service elsewhere. Its calls block, and throw {@link KmsRefusal}: a transient one if it gave no clear answer. */
public interface OutsideKms extends AutoCloseable {
    record Generated(String keyArn, byte[] encrypted) {}

    Generated generateSecret(String keyId);

    byte[] decrypt(OutsideKmsKey key);

    @Override
    void close();
}
