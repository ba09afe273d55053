package io.belfry.simulation;

import io.belfry.common.crypto.KeyWrap;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The checker's account of a KMS key: whom it refuses, and since when. */
final class Key {
    enum User {
        OWNER,
        /** A consumer from another account. */
        GUEST,
        /** SNS, when it puts a copy into a queue. */
        SNS,
        /** The server at its own work, which only the key's state binds. */
        SERVER
    }

    /** What KmsMasterKeyId is set to. It is empty for the server's own key, which refuses nobody. */
    final String name;

    /** The checker's own copy of the secret, which outlasts the key. */
    KeyWrap wrap;

    boolean deleted;

    private final Map<User, Long> refusingSinceTurn = new EnumMap<>(User.class);
    private final Set<User> everRefused = EnumSet.noneOf(User.class);

    Key(String name) {
        this.name = name;
    }

    /** A change has been made, which the shards may or may not have heard of. */
    void changesToAllow(Set<User> allowed) {
        refusingSinceTurn.keySet().removeAll(allowed);
        Stream.of(User.values()).filter(user -> !allowed.contains(user)).forEach(everRefused::add);
    }

    /** From this turn on, every shard must refuse all others. */
    void admitsOnly(Set<User> allowed, long turn) {
        Stream.of(User.values())
                .filter(user -> !allowed.contains(user))
                .forEach(user -> refusingSinceTurn.putIfAbsent(user, turn));
    }

    boolean refuses(User user) {
        return refusingSinceTurn.containsKey(user);
    }

    boolean refusesSince(long turn, User user) {
        return refuses(user) && refusingSinceTurn.get(user) <= turn;
    }

    /** Waiting for an outside KMS does not count, since that must fail nothing. */
    boolean hasRefused(User user) {
        return everRefused.contains(user);
    }

    @Override
    public String toString() {
        return name.isEmpty() ? "no key" : name;
    }
}
