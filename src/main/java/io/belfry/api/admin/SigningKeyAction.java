package io.belfry.api.admin;

import io.belfry.broker.shard.Mailbox;
import io.belfry.delivery.Envelopes;
import io.belfry.delivery.Links;
import io.belfry.delivery.signing.SigningKeyManager;
import io.belfry.delivery.signing.SigningKeys;
import io.vertx.core.Future;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Lists, rotates or revokes the keys that sign envelopes. Each returns the signing keys after the change. */
public record SigningKeyAction<Q>(
        Operation<Q, Listing> operation, BiFunction<SigningKeyManager, Q, Future<SigningKeys>> work)
        implements AdminAction<Q, SigningKeyAction.Listing> {
    public static final SigningKeyAction<Nothing> LIST = new SigningKeyAction<>(
            new Operation<>("ListSigningKeys", Nothing.class, Listing.class),
            (manager, nothing) -> Mailbox.bringHere(manager.keys()));
    public static final SigningKeyAction<Nothing> ROTATE = new SigningKeyAction<>(
            new Operation<>("RotateSigningKey", Nothing.class, Listing.class), (manager, nothing) -> manager.rotate());
    public static final SigningKeyAction<Choice> REVOKE = new SigningKeyAction<>(
            new Operation<>("RevokeSigningKey", Choice.class, Listing.class),
            (manager, choice) -> manager.revoke(choice.requiredId()));

    public record Nothing() {}

    public record Choice(@Nullable String id) {
        private String requiredId() {
            if (id == null) {
                throw AdminCall.invalid("The signing key's id is missing.");
            }
            return id;
        }
    }

    /** Oldest first. */
    public record Listing(List<Listed> keys) {}

    public record Listed(String id, boolean current, String since, String certificateName, String certificateUrl) {}

    @Override
    public Future<Listing> handle(Q request, AdminCall call) {
        call.requireDefaultAccount("Signing keys belong");
        Links links = call.backend().envelopes().links();
        return work.apply(call.backend().signingKeys(), request)
                .map(keys -> new Listing(keys.entries().stream()
                        .map(entry -> new Listed(
                                entry.key().id(),
                                entry.number() == keys.current().number(),
                                Envelopes.timestamp(entry.sinceMillis()),
                                entry.name(),
                                links.certificate(entry.key().fileName())))
                        .toList()));
    }
}
