package io.belfry.simulation;

import io.belfry.broker.testing.Disk;
import java.time.Duration;
import java.util.List;

/** What goes wrong beneath the server. */
final class Faults {
    private final World world;
    private final Dice dice;

    Faults(World world) {
        this.world = world;
        this.dice = world.dice;
    }

    void addTo(Mix mix) {
        mix.often(4, this::failCommit);
        mix.often(2, this::crash);
        mix.often(2, this::crashDuringCommit);
        mix.sometimes(2, () -> disk().failingRead = 1 + dice.below(dice.oneOf(3, 40)));
        mix.sometimes(1, () -> disk().failingOpens = 1 + dice.below(3));
        mix.often(2, this::setClock);
        mix.often(2, () -> world.sim.link.faulty = !dice.oneIn(3));
        mix.sometimes(2, () -> world.sim.link.cut = dice.oneIn(2));
        mix.sometimes(3, () -> world.crowdedPercent = dice.oneOf(0, 30, 90, 100));
    }

    void heal() {
        world.healDisks();
        world.crowdedPercent = 0;
        world.sim.link.faulty = false;
        world.sim.link.cut = false;
    }

    private Disk disk() {
        return dice.pick(world.sim.disks);
    }

    private void failCommit() {
        disk().failNextCommit = dice.pick(List.of(Disk.Failure.values()));
    }

    private void crash() {
        world.crash(() -> {
            world.sim.clock.pass(dice.oneOf(0, 300, 5000, 70_000));
            if (dice.oneIn(8)) {
                setClock();
            }
        });
    }

    /** Each shard's last write reaches the disk or does not. */
    private void crashDuringCommit() {
        for (int shard = 0; shard < world.stores.size(); shard++) {
            world.sim.disks.get(shard).failNextCommit = dice.pick(List.of(Disk.Failure.values()));
            world.sim.turn(shard);
        }
        crash();
    }

    private void setClock() {
        world.setClock(Duration.ofSeconds(dice.oneOf(1, -1) * (long) dice.oneOf(5, 400, 7200, 40_000_000)));
    }
}
