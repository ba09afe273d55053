package io.belfry.model;

/** A part of the stored format: a kind of record, an added field, or an enum's constant. */
public interface Versioned {
    /** The format version that introduced it. */
    int since();
}
