package io.belfry.simulation;

import io.belfry.broker.kms.KmsKey;
import io.belfry.broker.kms.KmsKeyLifecycle;
import io.belfry.broker.kms.KmsKeyNames;
import io.belfry.broker.state.ShardContext;
import io.belfry.broker.testing.Simulation;
import io.belfry.model.Arn;
import io.belfry.model.Tags;
import io.belfry.policy.access.Policy;
import io.belfry.storage.Kind;
import io.belfry.storage.RecordReader;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The owner of one built-in KMS key, who disables it, changes its policy, has it deleted, and thinks better of that. */
final class KeyOwner {
    private static final List<Key.User> GRANTEES = List.of(Key.User.OWNER, Key.User.GUEST, Key.User.SNS);

    private final World world;
    private final Dice dice;
    private final KmsKeyModel keyring;
    private final Arn arn;
    private final Key key;
    private boolean enabled = true;
    private List<Key.User> granted = GRANTEES;
    private long deletableAt = Long.MAX_VALUE;

    KeyOwner(World world, KmsKeyModel keyring, String name) {
        this.world = world;
        this.dice = world.dice;
        this.keyring = keyring;
        this.arn = World.OWNER.own("kms", KmsKeyNames.KEY + name);
        this.key = keyring.add(name);
    }

    void create() {
        world.callFirstShard(arn, "create", state -> {
            KmsKey.Version made = state.kmsKeys()
                    .create(KmsKey.draft(arn, false, "", policyFor(GRANTEES), Tags.NONE))
                    .versions()
                    .get(0);
            return () -> keyring.learn(key, made.id(), made.secret());
        });
    }

    /** Enabling a key also cancels its deletion. */
    void setEnabled(boolean on) {
        KmsKeyLifecycle.State wanted = on ? KmsKeyLifecycle.State.ENABLED : KmsKeyLifecycle.State.DISABLED;
        change(
                wanted,
                (stored, context) -> stored.withLifecycle(stored.lifecycle().in(wanted)),
                () -> {
                    enabled = on;
                    deletableAt = Long.MAX_VALUE;
                });
    }

    void changePolicy() {
        grant(
                dice.oneIn(2)
                        ? GRANTEES
                        : GRANTEES.stream().filter(user -> dice.oneIn(2)).toList());
    }

    /** The wait is shorter than the API allows, so that the run goes on after the deletion. */
    void scheduleDeletion() {
        long millis = dice.oneOf(1000, 60_000);
        long notBefore = world.agingMillis() + millis;
        change(
                List.of("delete in", millis),
                (stored, context) -> stored.withLifecycle(stored.lifecycle()
                        .endingAt(new KmsKeyLifecycle.Deadline(context.now() + millis, context.wallTime() + millis))),
                () -> {
                    enabled = false;
                    deletableAt = notBefore;
                });
    }

    void heal() {
        setEnabled(true);
        grant(GRANTEES);
    }

    /** To be called when the first shard has published all that it has committed. */
    void published() {
        key.admitsOnly(allowed(), world.turns());
    }

    /** Time deletes a key, so only the store can tell whether it has. */
    void audit() {
        byte[] stored = Simulation.SEALER.open(world.stores.get(0).get(Kind.KMS_KEY.key(arn.toString())));
        key.deleted = KmsKey.decode(new RecordReader(stored)).lifecycle().state() == KmsKeyLifecycle.State.DELETED;
        Violation.unless(!key.deleted || world.agingMillis() >= deletableAt, "a key was deleted before its time", key);
    }

    private void grant(List<Key.User> users) {
        change(
                List.of("allow", users),
                (stored, context) -> stored.withPolicy(policyFor(users)),
                () -> granted = users);
    }

    private void change(Object what, BiFunction<KmsKey, ShardContext, KmsKey> edit, Runnable fact) {
        world.callFirstShard(arn, what, state -> {
            state.kmsKeys().save(edit.apply(state.kmsKeys().require(arn), state.context()));
            return () -> {
                fact.run();
                key.changesToAllow(allowed());
            };
        });
    }

    private Set<Key.User> allowed() {
        Set<Key.User> allowed = EnumSet.noneOf(Key.User.class);
        if (enabled) {
            allowed.add(Key.User.SERVER);
            allowed.addAll(granted);
        }
        return allowed;
    }

    /** The owner may always change the policy, and use the key only if it is listed. */
    private static Policy policyFor(List<Key.User> users) {
        String statements = Stream.concat(
                        Stream.of(statement(Key.User.OWNER, "kms:PutKeyPolicy")),
                        users.stream().map(user -> statement(user, "kms:*")))
                .collect(Collectors.joining(","));
        return Policy.parse("{\"Statement\":[" + statements + "]}");
    }

    private static String statement(Key.User user, String action) {
        String principal = user == Key.User.SNS
                ? "\"Service\":\"sns.amazonaws.com\""
                : "\"AWS\":\"" + KmsKeyModel.callerOf(user).principalArn() + "\"";
        return "{\"Effect\":\"Allow\",\"Principal\":{" + principal + "},\"Action\":\"" + action
                + "\",\"Resource\":\"*\"}";
    }
}
