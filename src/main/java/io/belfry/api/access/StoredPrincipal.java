package io.belfry.api.access;

import static java.util.Objects.requireNonNullElse;

import io.belfry.common.crypto.Sealer;
import io.belfry.model.Caller;
import io.belfry.policy.access.UserPolicies;
import io.belfry.storage.Change;
import io.belfry.storage.Field;
import io.belfry.storage.Kind;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordView;
import io.belfry.storage.RecordWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The stored record of one user, or of one account's root. It is sealed as a whole.
 *
 * @param user null for the root
 * @param revoked the ids of revoked keys that the config file or the environment still declares
 * @param disabled the whole server's disabled keys; only the default account's root has them
 */
record StoredPrincipal(
        String account,
        @Nullable String user,
        UserPolicies policies,
        List<Secret> keys,
        List<String> revoked,
        DisabledKeys disabled) {
    record Secret(String id, String secret, long createdAtMillis) {
        @Override
        public String toString() {
            return id;
        }
    }

    static StoredPrincipal read(RecordView records, Sealer sealer, String account, @Nullable String user) {
        byte[] sealed = records.get(keyOf(account, user));
        return sealed == null
                ? new StoredPrincipal(account, user, UserPolicies.NONE, List.of(), List.of(), DisabledKeys.NONE)
                : open(sealer, sealed);
    }

    static List<StoredPrincipal> readAll(RecordView records, Sealer sealer) {
        List<StoredPrincipal> all = new ArrayList<>();
        records.forEach(Kind.KEY_HOLDER.prefix(), row -> all.add(open(sealer, row.value())));
        return all;
    }

    /** Whether it is the default account's root. */
    boolean isOperator() {
        return user == null && account.equals(Caller.DEFAULT_ACCOUNT);
    }

    StoredPrincipal with(DisabledKeys replacing) {
        return new StoredPrincipal(account, user, policies, keys, revoked, replacing);
    }

    StoredPrincipal with(UserPolicies replacing) {
        return new StoredPrincipal(account, user, replacing, keys, revoked, disabled);
    }

    StoredPrincipal with(Secret key) {
        return new StoredPrincipal(
                account,
                user,
                policies,
                Stream.concat(keys.stream(), Stream.of(key)).toList(),
                revoked,
                disabled);
    }

    /** A user is deleted with its last key, so that a later user of that name inherits no policy. */
    StoredPrincipal without(String keyId) {
        List<Secret> rest = keys.stream().filter(key -> !key.id.equals(keyId)).toList();
        return new StoredPrincipal(
                account, user, rest.isEmpty() ? UserPolicies.NONE : policies, rest, revoked, disabled);
    }

    StoredPrincipal revoking(String declaredId) {
        return new StoredPrincipal(
                account,
                user,
                policies,
                keys,
                Stream.concat(revoked.stream(), Stream.of(declaredId))
                        .distinct()
                        .toList(),
                disabled);
    }

    /** Whether its record can be deleted. */
    boolean isEmpty() {
        return keys.isEmpty() && revoked.isEmpty() && disabled.equals(DisabledKeys.NONE);
    }

    Change asChange(Sealer sealer) {
        return new Change(keyOf(account, user), sealedBy(sealer));
    }

    byte[] sealedBy(Sealer sealer) {
        RecordWriter out = new RecordWriter().text(account).optionalText(user).textMap(policies.documents());
        out.number(keys.size());
        keys.forEach(key -> out.text(key.id).text(key.secret).number(key.createdAtMillis));
        out.number(revoked.size());
        revoked.forEach(out::text);
        out.added(
                Field.DISABLED_ACCESS_KEYS,
                disabled.equals(DisabledKeys.NONE) ? null : disabled,
                (field, value) -> value.writeTo(field));
        return out.sealedBy(sealer);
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
                Stream.generate(in::text).limit(in.number()).toList(),
                in.added(Field.DISABLED_ACCESS_KEYS, DisabledKeys::read, DisabledKeys.NONE));
    }

    static byte[] keyOf(String account, @Nullable String user) {
        return Kind.KEY_HOLDER.key(account + '/' + requireNonNullElse(user, ""));
    }
}
