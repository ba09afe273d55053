package io.belfry.simulation;

import io.belfry.broker.kms.KmsKey;
import io.belfry.broker.kms.KmsKeyRegistry;
import io.belfry.broker.kms.KmsRefusal;
import io.belfry.broker.kms.OutsideKms;
import io.belfry.broker.kms.OutsideKmsKey;
import io.belfry.broker.kms.OutsideKmsKeys;
import io.belfry.broker.shard.RemoteKmsKeyRegistry;
import io.belfry.broker.shard.Shards;
import io.belfry.broker.testing.Simulation;
import io.belfry.common.crypto.Sealer;
import io.belfry.model.Arn;
import io.belfry.policy.access.AllowedAccounts;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** An outside KMS with one key. It can be slow or away, and its key can be disabled. */
final class SimulatedKms implements OutsideKms {
    private static final String KEY_ARN = "arn:aws:kms:eu-west-1:999999999999:key/outside";
    private static final Duration REFRESH = Duration.ofSeconds(15);
    private static final byte[] SECRET = new byte[Sealer.KEY_BYTES];

    private final World world;
    private final KmsKeyModel keyring;
    private final Key key;
    private int latencyMillis;
    /** How many of its next answers are followed at once by a publish. */
    private int answersToFollow;

    private Runnable publish;
    private boolean away;
    private boolean disabled;
    /** Whether the server's last request for the secret was refused. Null if it has had no answer since its start. */
    private Boolean toldDisabled;

    /** It is connected at each start of the server from now on. */
    SimulatedKms(World world, KmsKeyModel keyring) {
        this.world = world;
        this.keyring = keyring;
        this.key = keyring.add(KEY_ARN);
        world.sim.beforeLoading = this::connect;
    }

    void changeWeather() {
        latencyMillis = world.dice.oneOf(0, 300, 3000);
        away = world.dice.oneIn(2);
        world.tell("the outside KMS is", away ? "away" : "there", latencyMillis);
    }

    /**
     * The server starts without the key, so copies and unfinished deliveries wait for it. More come just as the key does, before the server has
     * looked at those that wait.
     */
    void missAStart(Runnable publisher) {
        publish = publisher;
        publish.run();
        world.sim.turn();
        away = true;
        world.crash(() -> {});
        publish.run();
        answersToFollow = 2;
    }

    void heal() {
        answersToFollow = 0;
        latencyMillis = 0;
        away = false;
    }

    void setDisabled(boolean off) {
        world.tell("the outside key is", off ? "disabled" : "enabled");
        disabled = off;
    }

    /** After a calm that is longer than the time between two refreshes. */
    void checkServerIsUpToDate() {
        Violation.unless(
                key.wrap == null || Boolean.valueOf(disabled).equals(toldDisabled),
                "the server has not asked the outside KMS in time");
    }

    @Override
    public Generated generateSecret(String keyId) {
        requireAnswer(keyId);
        return new Generated(KEY_ARN, SECRET);
    }

    @Override
    public byte[] decrypt(OutsideKmsKey stored) {
        keyring.learn(key, stored.id(), SECRET);
        if (!away) {
            toldDisabled = disabled;
            Set<Key.User> allowed = disabled ? Set.of() : EnumSet.allOf(Key.User.class);
            key.changesToAllow(allowed);
            key.admitsOnly(allowed, world.turns());
        }
        requireAnswer(stored.arn());
        return SECRET;
    }

    @Override
    public void close() {}

    private void requireAnswer(String keyId) {
        if (away) {
            throw KmsRefusal.Cause.AWAITED.because("the outside KMS does not answer");
        }
        if (!keyId.equals(KEY_ARN)) {
            throw KmsRefusal.Cause.NOT_FOUND.because("the outside KMS has no such key");
        }
        if (disabled) {
            key.changesToAllow(Set.of());
            throw KmsRefusal.Cause.DISABLED.because("the outside key is disabled");
        }
        if (answersToFollow > 0) {
            answersToFollow--;
            world.after(0, publish);
        }
    }

    /** A call blocks a thread of the server. Here it is made at the time when its answer would come. */
    private void connect(Shards shards) {
        toldDisabled = null;
        key.admitsOnly(Set.of(), world.turns());
        KmsKeyRegistry registry = new BlockingRegistry(world.sim, new RemoteKmsKeyRegistry(shards));
        var keys = new OutsideKmsKeys(
                this,
                registry,
                REFRESH,
                new AllowedAccounts("outside KMS", "kms.accounts", Set.of()),
                (millis, task) -> world.after(millis + latencyMillis, task));
        shards.catalog().kmsCipher().connect(registry, keys, false);
    }

    /** The thread that has asked the outside KMS waits for the first shard, so that shard runs until it has answered. */
    private record BlockingRegistry(Simulation sim, KmsKeyRegistry real) implements KmsKeyRegistry {
        @Override
        public CompletableFuture<KmsKey> provideManaged(Arn alias) {
            return real.provideManaged(alias);
        }

        @Override
        public CompletableFuture<OutsideKmsKey> keepOutside(String arn, byte[] encrypted) {
            CompletableFuture<OutsideKmsKey> kept = real.keepOutside(arn, encrypted);
            while (!kept.isDone()) {
                sim.turn(0);
            }
            return kept;
        }
    }
}
