package io.belfry.broker.state;

import io.belfry.common.crypto.Sealer;

/** An item of a {@link PagedRange}. Its position is a time and then a number, and does not change. */
public interface Positioned {
    /** Zero in a range that is ordered by number alone. */
    default long time() {
        return 0;
    }

    long number();

    /** @param sealer encrypts the fields that could reveal something of a message */
    byte[] encode(Sealer sealer);
}
