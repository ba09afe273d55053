package io.belfry.broker.kms;

class ShardedEncryptedTopicTest extends EncryptedTopicTest {
    @Override
    String config() {
        return "shards: 3";
    }
}
