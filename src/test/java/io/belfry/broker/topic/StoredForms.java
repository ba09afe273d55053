package io.belfry.broker.topic;

import io.belfry.broker.testing.Simulation;
import io.belfry.model.DeliveryForm;
import io.belfry.storage.RecordReader;
import io.belfry.storage.Row;

/** Reads a topic's records of deliveries, for tests in other packages. */
public final class StoredForms {
    private StoredForms() {}

    public static DeliveryForm ofWaiting(Row row) {
        return Delivery.decode(0, 0, new RecordReader(row.value()), Simulation.SEALER)
                .form();
    }

    public static DeliveryForm ofKept(Row row) {
        return KeptDelivery.decode(0, new RecordReader(row.value()), Simulation.SEALER)
                .form();
    }
}
