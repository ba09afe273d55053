package io.belfry.simulation;

import io.belfry.model.Arn;
import java.util.Arrays;
import java.util.List;

/** Makes notes. Some repeat a deduplication id. */
final class Notes {
    private static final List<String> COLOURS = Arrays.asList("red", "red", "green", "grey", null);

    private final Dice dice;
    private final int groups;
    private int made;

    Notes(Dice dice, int groups) {
        this.dice = dice;
        this.groups = groups;
    }

    int few() {
        return dice.oneOf(1, 1, 1, 2, 5);
    }

    Note next(Arn target) {
        int number = ++made;
        String group = target.isFifo() || dice.oneIn(3) ? "g" + dice.below(groups) : null;
        String id = target.service() + (dice.oneIn(5) ? "-again" + dice.below(3) : "-" + number);
        return new Note(number, dice.pick(COLOURS), group, target.isFifo() ? id : null);
    }

    int made() {
        return made;
    }
}
