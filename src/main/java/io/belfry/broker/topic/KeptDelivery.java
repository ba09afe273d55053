package io.belfry.broker.topic;

import io.belfry.broker.state.Positioned;
import io.belfry.common.crypto.Sealer;
import io.belfry.model.DeliveryForm;
import io.belfry.storage.Field;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import io.belfry.storage.SealedText;
import java.util.UUID;

/**
 * A delivery that failed for good and reached no dead-letter queue, or that was skipped because its subscription was
 * unconfirmed.
 *
 * @param keptAt in steady time
 * @param bytes about how much of the budget it takes
 */
public record KeptDelivery(
        long number,
        long bodyId,
        UUID messageId,
        DeliveryForm form,
        int attempts,
        String reason,
        long keptAt,
        long keptAtMillis,
        int bytes)
        implements Positioned {

    static KeptDelivery decode(long number, RecordReader in, Sealer sealer) {
        return new KeptDelivery(
                number,
                in.number(),
                in.uuid(),
                in.form(),
                in.integer(),
                in.sealedText(Field.SEALED_REASON).open(sealer),
                in.number(),
                in.number(),
                in.integer());
    }

    @Override
    public byte[] encode(Sealer sealer) {
        return new RecordWriter(256)
                .number(bodyId)
                .uuid(messageId)
                .form(form)
                .number(attempts)
                .sealedText(Field.SEALED_REASON, SealedText.of(reason, sealer))
                .number(keptAt)
                .number(keptAtMillis)
                .number(bytes)
                .toBytes();
    }
}
