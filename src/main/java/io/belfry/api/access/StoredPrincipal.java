package io.belfry.api.access;

import static java.util.Objects.requireNonNullElse;

import io.belfry.broker.state.ShardContext;
import io.belfry.common.crypto.Sealer;
import io.belfry.policy.access.UserPolicies;
import io.belfry.storage.Kind;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the store has about one user, or one account's root. It is sealed as a whole.
 *
 * @param user null for the root
 * @param revoked the ids of keys that the config file or the environment still declares
 */
record StoredPrincipal(
        String account, @Nullable String user, UserPolicies policies, List<Secret> keys, List<String> revoked) {
    record Secret(String id, String secret, long createdAtMillis) {
        @Override
        public String toString() {
            return id;
        }
    }

    static StoredPrincipal read(ShardContext context, String account, @Nullable String user) {
        byte[] sealed = context.transaction().get(keyOf(account, user));
        return sealed == null
                ? new StoredPrincipal(account, user, UserPolicies.NONE, List.of(), List.of())
                : open(context.sealer(), sealed);
    }

    static List<StoredPrincipal> readAll(ShardContext context) {
        List<StoredPrincipal> all = new ArrayList<>();
        context.transaction().forEach(Kind.KEY_HOLDER.prefix(), row -> all.add(open(context.sealer(), row.value())));
        return all;
    }

    StoredPrincipal with(UserPolicies replacing) {
        return new StoredPrincipal(account, user, replacing, keys, revoked);
    }

    StoredPrincipal with(Secret key) {
        return new StoredPrincipal(
                account,
                user,
                policies,
                Stream.concat(keys.stream(), Stream.of(key)).toList(),
                revoked);
    }

    /** A user ends with its last key, so that a later one of that name inherits no policy. */
    StoredPrincipal without(String keyId) {
        List<Secret> rest = keys.stream().filter(key -> !key.id.equals(keyId)).toList();
        return new StoredPrincipal(account, user, rest.isEmpty() ? UserPolicies.NONE : policies, rest, revoked);
    }

    StoredPrincipal revoking(String declaredId) {
        return new StoredPrincipal(
                account,
                user,
                policies,
                keys,
                Stream.concat(revoked.stream(), Stream.of(declaredId))
                        .distinct()
                        .toList());
    }

    void save(ShardContext context) {
        if (keys.isEmpty() && revoked.isEmpty()) {
            context.transaction().delete(keyOf(account, user));
            return;
        }
        RecordWriter out = new RecordWriter().text(account).optionalText(user).textMap(policies.documents());
        out.number(keys.size());
        keys.forEach(key -> out.text(key.id).text(key.secret).number(key.createdAtMillis));
        out.number(revoked.size());
        revoked.forEach(out::text);
        context.transaction().put(keyOf(account, user), out.sealedBy(context.sealer()));
    }

    static StoredPrincipal open(Sealer sealer, byte[] sealed) {
        RecordReader in = new RecordReader(sealer.open(sealed));
        return new StoredPrincipal(
                in.text(),
                in.optionalText(),
                UserPolicies.parse(in.textMap()),
                Stream.generate(() -> new Secret(in.text(), in.text(), in.number()))
                        .limit(in.number())
                        .toList(),
                Stream.generate(in::text).limit(in.number()).toList());
    }

    private static byte[] keyOf(String account, @Nullable String user) {
        return Kind.KEY_HOLDER.key(account + '/' + requireNonNullElse(user, ""));
    }
}
