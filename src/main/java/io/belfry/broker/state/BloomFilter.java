package io.belfry.broker.state;

import io.belfry.storage.StoreKeys;

/**
 * A Bloom filter of fixed size. It can tell for sure that a store key was never added. An overfull one only gives more
 * false positives.
 */
final class BloomFilter {

    private final long[] words;

    BloomFilter(int bytes) {
        words = new long[Math.max(1, bytes / Long.BYTES)];
    }

    void add(byte[] key) {
        long hash = StoreKeys.hash(key, 0, key.length);
        words[wordOf(hash)] |= bitsOf(hash);
    }

    boolean mayContain(byte[] key) {
        long hash = StoreKeys.hash(key, 0, key.length);
        return (words[wordOf(hash)] & bitsOf(hash)) == bitsOf(hash);
    }

    private int wordOf(long hash) {
        return (int) (((hash >>> Integer.SIZE) * words.length) >>> Integer.SIZE);
    }

    /** Three bits of one word, so that a look-up touches memory once. */
    private static long bitsOf(long hash) {
        return (1L << (hash & 63)) | (1L << ((hash >>> 6) & 63)) | (1L << ((hash >>> 12) & 63));
    }
}
