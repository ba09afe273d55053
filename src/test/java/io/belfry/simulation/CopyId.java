package io.belfry.simulation;

import io.belfry.model.DeliveryForm;
import io.belfry.storage.Body;
import java.util.UUID;

/** @param subscription null for a message that was sent straight to a queue, or is still scheduled */
record CopyId(int note, UUID subscription) {
    /** Null for a confirmation, which is nobody's message. */
    static CopyId of(Body body, DeliveryForm form) {
        return form.isConfirmation() ? null : new CopyId(Note.numberOf(body), form.subscriptionId());
    }
}
