package io.belfry.simulation;

import io.belfry.model.Ids;
import java.util.List;
import java.util.SplittableRandom;
import java.util.UUID;

/** The seed's choices. */
record Dice(SplittableRandom random) {
    int below(int bound) {
        return random.nextInt(bound);
    }

    boolean oneIn(int chances) {
        return below(chances) == 0;
    }

    int oneOf(int... values) {
        return values[below(values.length)];
    }

    <T> T pick(List<T> values) {
        return values.get(below(values.size()));
    }

    UUID id() {
        return Ids.random(random);
    }
}
