package io.belfry.simulation;

import java.util.ArrayList;
import java.util.List;

/** Where a run's KMS keys come from, and what happens to them. Two runs in three have none. */
final class KeyServices {
    private final Dice dice;
    private final List<KeyOwner> owners = new ArrayList<>();
    /** Null in a run without one. */
    private final SimulatedKms outside;

    KeyServices(World world, KmsKeyModel keyring) {
        this.dice = world.dice;
        boolean keyed = dice.oneIn(3);
        outside = keyed && dice.oneIn(2) ? new SimulatedKms(world, keyring) : null;
        int builtIn = !keyed ? 0 : dice.below(2) + (outside == null ? 1 : 0);
        for (int i = 0; i < builtIn; i++) {
            owners.add(new KeyOwner(world, keyring, "key" + i));
        }
        world.firstShardPublished = () -> owners.forEach(KeyOwner::published);
    }

    void create() {
        owners.forEach(KeyOwner::create);
    }

    void addTo(Mix mix, Runnable publish) {
        if (!owners.isEmpty()) {
            mix.often(5, () -> dice.pick(owners).setEnabled(!dice.oneIn(3)));
            mix.often(5, () -> dice.pick(owners).changePolicy());
            mix.often(1, () -> dice.pick(owners).scheduleDeletion());
        }
        if (outside != null) {
            outside.changeWeather();
            mix.always(4, outside::changeWeather);
            mix.always(2, () -> outside.missAStart(publish));
            mix.sometimes(3, () -> outside.setDisabled(dice.oneIn(3)));
        }
    }

    /** A key that refuses is no fault, so that stays as it is. */
    void endFaults() {
        if (outside != null) {
            outside.heal();
        }
    }

    /** Of the keys that have not been deleted. */
    void endRefusals() {
        owners.forEach(KeyOwner::heal);
        if (outside != null) {
            outside.setDisabled(false);
        }
    }

    void audit() {
        owners.forEach(KeyOwner::audit);
    }

    void checkAfterCalm() {
        if (outside != null) {
            outside.checkServerIsUpToDate();
        }
    }
}
