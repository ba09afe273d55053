package io.belfry.api.admin.doctor;

import java.util.List;

/** To add a check: give it a {@link Problem}, implement {@link Check}, and list it here and in the runbook. */
final class Checks {
    private Checks() {}

    static List<Check> all() {
        return List.of(
                new AlarmCheck(),
                new SubscriberCheck(),
                new DeadLetterCheck(),
                new EndpointCheck(),
                new FifoCheck(),
                new FilterCheck(),
                new KmsKeyCheck(),
                new QueueAccessCheck(),
                new SettingsCheck(),
                new DiskCheck(),
                new StorageCheck());
    }
}
