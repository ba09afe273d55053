package io.belfry.broker.kms;

import io.belfry.common.crypto.KeyWrap;
import io.belfry.storage.Body;
import io.belfry.storage.LockedBody;
import java.util.List;

/**
 * Permission to open the bodies that are under the same KMS keys as one lock. A key's state or policy may change, so it
 * is valid for one response only.
 */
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
