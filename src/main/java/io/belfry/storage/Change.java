package io.belfry.storage;

import org.jspecify.annotations.Nullable;

/**
 * A put, or a delete if the value is null.
 *
 * @param creates whether the store key is known to be new, which lets a later delete cancel the put
 */
public record Change(byte[] key, byte @Nullable [] value, boolean creates) {
    public Change(byte[] key, byte @Nullable [] value) {
        this(key, value, false);
    }
}
