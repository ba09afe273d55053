package io.belfry.broker.queue;

import io.belfry.broker.queue.QueueExercise.Load;
import io.belfry.broker.testing.Disk;
import io.belfry.broker.testing.Simulation;
import io.belfry.storage.DiskStore;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class QueueModelTest {
    /** Raise it with -Dseeds=100 for a longer search. */
    private static final int SEEDS = Integer.getInteger("seeds", 1);

    static Stream<Arguments> runs() {
        return Stream.of(Load.values())
                .flatMap(load -> IntStream.rangeClosed(1, load == Load.LIGHT ? 4 * SEEDS : SEEDS)
                        .boxed()
                        .flatMap(seed -> Stream.of(Arguments.of(load, false, seed), Arguments.of(load, true, seed))));
    }

    @ParameterizedTest
    @MethodSource("runs")
    void aQueueFollowsTheModelThroughCrashesAndLeavesNothing(Load load, boolean fifo, int seed) {
        exercise(load, fifo, seed, Disk.inMemory());
    }

    @ParameterizedTest
    @CsvSource({"false, 101", "true, 102"})
    void soDoesAQueueOnDisk(boolean fifo, int seed, @TempDir Path folder) {
        exercise(Load.MORE_GROUPS_THAN_MEMORY_HOLDS, fifo, seed, new Disk(() -> DiskStore.open(folder, true, 1)));
    }

    private static void exercise(Load load, boolean fifo, int seed, Disk disk) {
        try (Simulation sim = new Simulation(seed, load.cacheBytes, List.of(disk))) {
            new QueueExercise(sim, load, fifo).run();
        } catch (AssertionError | RuntimeException e) {
            throw new AssertionError("seed " + seed + ", " + load + (fifo ? ", FIFO" : ", standard"), e);
        }
    }
}
