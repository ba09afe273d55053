package io.belfry.server;

import static java.util.Objects.requireNonNullElse;

import io.belfry.access.AccessKeys;
import io.belfry.access.AuditLog;
import io.belfry.access.AuditRecord;
import io.belfry.access.Quotas;
import io.belfry.admin.AdminApi;
import io.belfry.api.Access;
import io.belfry.api.Permission;
import io.belfry.api.Permit;
import io.belfry.api.Requester;
import io.belfry.auth.AccessKey;
import io.belfry.auth.Authentication;
import io.belfry.auth.Authenticator;
import io.belfry.auth.BrowserGuard;
import io.belfry.auth.DevAuthenticator;
import io.belfry.auth.SigV4Authenticator;
import io.belfry.config.Config;
import io.belfry.config.FunctionConfig;
import io.belfry.config.Quota;
import io.belfry.meter.GuardMeters;
import io.belfry.model.ApiException;
import io.belfry.model.Caller;
import io.belfry.model.ErrorCode;
import io.belfry.model.SetupException;
import io.belfry.policy.Identity;
import io.belfry.shard.Shards;
import java.nio.file.Path;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where every endpoint learns who is calling, and gets the request's {@link Permit}. */
final class Gate {
    /** Only what has a key id's shape is logged: a mixed-up client sends its secret there. */
    private static final Pattern CLAIMED_KEY = Pattern.compile("Credential=(AKIA[A-Z0-9]{16})[/%]");

    private static final Pattern REGION_IN_HOST = Pattern.compile("sqs\\.([a-z]{2}(?:-[a-z]{1,12}){1,2}-[0-9])\\.");

    private final Access access;
    private final Authenticator authenticator;

    /** Present under {@code --dev}, where it stands in for signatures. */
    private final @Nullable BrowserGuard browserGuard;

    Gate(Access access, @Nullable BrowserGuard browserGuard) {
        this.access = access;
        this.authenticator =
                browserGuard == null ? new SigV4Authenticator(access.keys()::find) : new DevAuthenticator();
        this.browserGuard = browserGuard;
    }

    /** The caller closes its audit log. */
    static Access open(ServerOptions options, Shards shards, Secrets secrets) {
        Config config = options.config();
        GuardMeters meters = shards.catalog().counted().guards();
        config.quotas().forEach(Gate::checkAction);
        Path directory = config.audit().directory();
        return new Access(
                new AccessKeys(shards, secrets.keyring().sealer(), secrets.rootKey(), config.accounts()),
                new Quotas(config.quotas(), options.clock(), meters),
                new AuditLog(
                        directory != null || options.inMemory() ? directory : options.data(),
                        config.audit().maxFileBytes(),
                        options.clock(),
                        meters),
                options.clock(),
                options.mode() == ServerOptions.Mode.DEV_LENIENT,
                config.resources().functions().stream()
                        .map(FunctionConfig::feed)
                        .filter(Objects::nonNull)
                        .map(FunctionConfig.Feed::queue)
                        .collect(Collectors.toSet()));
    }

    boolean isOpenToAll() {
        return browserGuard != null;
    }

    /** Null if the request carries no credentials. */
    @Nullable
    Authentication authenticate(Exchange exchange) {
        screen(exchange);
        return authenticator.authenticate(exchange, access.clock().outsideMillis());
    }

    /** Refuses what is not worth authenticating. */
    void screen(Exchange exchange) {
        exchange.admit();
        if (browserGuard != null) {
            browserGuard.check(exchange);
        }
    }

    /** Under {@code --dev}, an unsigned request is the default account's root's. */
    Permit permit(@Nullable Authentication signed, Permission permission, Exchange exchange) {
        if (signed != null) {
            return permit(signed.identity(), signed.caller(), signed.key(), permission, exchange);
        }
        if (!isOpenToAll()) {
            return anonymous(permission, exchange);
        }
        Identity root = new Identity.Root(Caller.DEFAULT_ACCOUNT);
        return permit(root, root.in(Caller.DEFAULT_REGION), null, permission, exchange);
    }

    /** Without a signature, only the host's name can tell a region. */
    Permit anonymous(Permission permission, Exchange exchange) {
        Matcher host = REGION_IN_HOST.matcher(requireNonNullElse(exchange.header("host"), ""));
        String region = host.lookingAt() ? host.group(1) : Caller.DEFAULT_REGION;
        return permit(Identity.Anonymous.CALLER, Identity.Anonymous.CALLER.in(region), null, permission, exchange);
    }

    /** For what is refused before it has a permit. */
    void audit(Exchange exchange, Throwable fault) {
        audit(exchange, null, fault);
    }

    void audit(Exchange exchange, @Nullable String action, Throwable fault) {
        if (fault instanceof ApiException error && AuditLog.isRefusal(error.code())) {
            addToAudit(exchange, action, error.code(), null);
        }
    }

    /** For a caller that has a proof of its own, and no permit. */
    void auditChange(Exchange exchange, String action, String detail) {
        addToAudit(exchange, action, null, detail);
    }

    private void addToAudit(
            Exchange exchange, @Nullable String action, @Nullable ErrorCode error, @Nullable String detail) {
        access.audit().add(Identity.Anonymous.CALLER, error, time -> {
            Matcher claimed = CLAIMED_KEY.matcher(exchange.header("authorization") + " " + exchange.rawQuery());
            return new AuditRecord(
                    time,
                    exchange.connection().sourceIp(),
                    error != null && claimed.find() ? claimed.group(1) : null,
                    null,
                    null,
                    action,
                    null,
                    error == null ? null : error.code(),
                    detail);
        });
    }

    private Permit permit(
            Identity identity, Caller caller, @Nullable AccessKey key, Permission permission, Exchange exchange) {
        return new Permit(access, new Requester(identity, caller, key, exchange, access.clock()), permission);
    }

    /** A misspelt action would otherwise leave the server without its quota, unnoticed. */
    static void checkAction(Quota quota) {
        Stream<Permission> all = Stream.of(
                        AwsServices.all().stream().flatMap(api -> api.permissions().values().stream()),
                        AdminApi.ACTIONS.keySet().stream().map(Permission::ofBelfry),
                        Stream.of(MetricsEndpoint.PERMISSION))
                .flatMap(some -> some);
        if (all.noneMatch(permission -> quota.covers(permission.name()))) {
            throw new SetupException("The quota for " + quota.action()
                    + " covers no action. Name it as a policy would; a batch counts as its single action.");
        }
    }
}
