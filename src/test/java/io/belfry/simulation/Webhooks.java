package io.belfry.simulation;

import io.belfry.broker.topic.Attempt;
import io.belfry.broker.topic.Dispatcher;
import io.belfry.broker.topic.Outcome;
import io.belfry.storage.LockedBody;

/** HTTP endpoints that answer at once, late or never, and that fail in spells. */
final class Webhooks implements Dispatcher {
    static final int TIMEOUT_MILLIS = 15_000;

    private final World world;
    private final Ledger ledger;
    private int failingPercent;
    private long lastAnswerAt = Long.MIN_VALUE;

    Webhooks(World world, Ledger ledger) {
        this.world = world;
        this.ledger = ledger;
    }

    void changeWeather() {
        failingPercent = world.dice.oneOf(0, 20, 70, 100);
    }

    void heal() {
        failingPercent = 0;
    }

    /** Whether an attempt may still be under way, when the server is at rest. */
    boolean areAnswering() {
        return lastAnswerAt > world.sim.clock.monotonicMillis();
    }

    @Override
    public void dispatch(Attempt attempt) {
        Dice dice = world.dice;
        boolean fails = dice.below(100) < failingPercent;
        Outcome outcome = !fails
                ? Outcome.DELIVERED
                : dice.oneIn(4) ? new Outcome.Rejected(404, "not found") : new Outcome.Retry(503, "busy");
        if (!attempt.form().isConfirmation()) {
            Copy copy = ledger.sighted(CopyId.of(attempt.body(), attempt.form()), attempt.body());
            world.tell("webhook gets", copy.id, outcome);
            ledger.keyring.checkMayRead(
                    Key.User.SERVER, attempt.body() instanceof LockedBody locked ? locked.lock() : null);
            ledger.attempted(copy, attempt.subscription().endpoint().address(), !fails);
        }
        int millis = failingPercent == 0 ? 0 : dice.oneOf(0, 0, 40, TIMEOUT_MILLIS);
        lastAnswerAt = Math.max(lastAnswerAt, world.sim.clock.monotonicMillis() + millis);
        world.after(millis, () -> attempt.report().accept(outcome));
    }
}
