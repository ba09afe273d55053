package io.belfry.simulation;

import io.belfry.model.Arn;
import java.util.List;
import java.util.function.BiFunction;

/**
 * The queues and topics of a run. Of each type, standard and FIFO, there are a topic, two work queues and a dead-letter
 * queue that these and the subscriptions share. Their names vary, and with that their shards.
 */
record Layout(Family standard, Family fifo, int maxReceiveCount, boolean deduplicatesPerGroup) {
    record Family(Arn topic, List<Arn> work, Arn dead) {
        List<Arn> queues() {
            return List.of(dead, work.get(0), work.get(1));
        }
    }

    static Layout of(Dice dice) {
        return new Layout(family(dice, ""), family(dice, ".fifo"), dice.oneOf(1, 2, 4), dice.oneIn(2));
    }

    Family familyOf(Arn resource) {
        return resource.isFifo() ? fifo : standard;
    }

    boolean isDeadLetterQueue(Arn queue) {
        return familyOf(queue).dead.equals(queue);
    }

    /** Two messages with equal keys are duplicates. */
    String deduplicationKey(Note note) {
        return (deduplicatesPerGroup ? note.group() : "") + " " + note.deduplicationId();
    }

    private static Family family(Dice dice, String suffix) {
        BiFunction<String, String, Arn> name =
                (service, stem) -> World.OWNER.own(service, stem + dice.below(12) + suffix);
        return new Family(
                name.apply("sns", "topic"),
                List.of(name.apply("sqs", "a"), name.apply("sqs", "b")),
                name.apply("sqs", "dead"));
    }
}
