package io.belfry.storage;

/** A key with its value. */
public record Row(byte[] key, byte[] value) {}
