package io.belfry.api.sns;

/** The same promises, where a topic and its queues are mostly on different shards. */
class ShardedFanOutTest extends ServedFanOutTest {
    @Override
    protected int shards() {
        return 3;
    }
}
