package io.belfry.server;

import io.belfry.api.Access;
import io.belfry.api.Permission;
import io.belfry.api.access.AccessKeys;
import io.belfry.api.access.AuditLog;
import io.belfry.api.access.Quotas;
import io.belfry.api.admin.AdminApi;
import io.belfry.api.http.AwsServices;
import io.belfry.api.http.MetricsHandler;
import io.belfry.broker.shard.Shards;
import io.belfry.common.meter.GuardMeters;
import io.belfry.config.Config;
import io.belfry.config.Quota;
import io.belfry.model.SetupException;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Makes the access keys, quotas and audit log that the config describes. */
final class AccessWiring {
    private AccessWiring() {}

    /** The caller closes its audit log. */
    static Access open(ServerOptions options, Shards shards, Secrets secrets) {
        Config config = options.config();
        GuardMeters meters = shards.catalog().localMeters().guards();
        config.quotas().forEach(AccessWiring::checkAction);
        Path directory = config.audit().directory();
        return new Access(
                new AccessKeys(
                        shards,
                        secrets.keyring().sealer(),
                        secrets.rootKey(),
                        secrets.replacedRootKey(),
                        config.accounts()),
                new Quotas(config.quotas(), options.clock(), meters),
                new AuditLog(
                        directory != null || options.inMemory() ? directory : options.data(),
                        config.audit().maxFileBytes(),
                        options.clock(),
                        meters),
                options.clock(),
                options.mode() == ServerOptions.Mode.DEV_LENIENT,
                config.resources(),
                config.providers());
    }

    /** A misspelt action would otherwise leave the server without its quota, unnoticed. */
    static void checkAction(Quota quota) {
        Stream<Permission> all = Stream.of(
                        AwsServices.all().stream().flatMap(api -> api.permissions().values().stream()),
                        AdminApi.ACTIONS.keySet().stream().map(Permission::ofBelfry),
                        Stream.of(MetricsHandler.PERMISSION))
                .flatMap(some -> some);
        if (all.noneMatch(permission -> quota.covers(permission.name()))) {
            throw new SetupException("The quota for " + quota.action()
                    + " covers no action. Name it as a policy would; a batch counts as its single action.");
        }
    }
}
