package io.belfry.model;

/** An enum whose constants are stored. They may be renamed and reordered, since only their codes are written. */
public interface StoredEnum extends Versioned {
    /** The stored code. It never changes once it is released, and is never given to another constant. */
    int code();

    /** An enum overrides this when it gains a constant after the first format. */
    @Override
    default int since() {
        return 1;
    }
}
