package io.belfry.storage;

/** A store key with its value. */
public record Row(byte[] key, byte[] value) {}
