package io.belfry.broker.kms;

import io.belfry.common.crypto.KeyWrap;
import io.belfry.storage.Body;
import io.belfry.storage.LockedBody;
import java.util.List;

/** Leave to open whatever is under the same keys as one lock. It says how things were, so it is for one answer only. */
public final class KmsAuthorization {
    private final byte[] sample;
    /** Outermost first. */
    private final List<KeyWrap> layers;

    KmsAuthorization(byte[] sample, List<KeyWrap> layers) {
        this.sample = sample;
        this.layers = layers;
    }

    public boolean covers(byte[] lock) {
        return KeyWrap.haveSameIds(sample, lock);
    }

    public Body open(LockedBody body) {
        return body.openedWith(layers);
    }
}
