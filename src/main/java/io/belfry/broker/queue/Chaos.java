package io.belfry.broker.queue;

import com.fasterxml.jackson.databind.JsonNode;
import io.belfry.model.InvalidDocumentException;
import io.belfry.model.Json;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * A setting that duplicates and reorders messages on purpose, for testing consumers. With the same seed, the same
 * sequence of messages is treated the same way.
 *
 * @param duplicates the share of messages that arrive twice
 * @param reorder the share of copies that are held back, so that later ones overtake them
 */
public record Chaos(long seed, double duplicates, double reorder, int maxDelayMillis, String json) {
    public static final String ATTRIBUTE = "Belfry.Chaos";

    private static final List<String> MEMBERS = List.of("seed", "duplicates", "reorder", "maxDelayMillis");

    /** Null for an empty object. */
    public static @Nullable Chaos parse(String text) {
        JsonNode document = Json.parse(text);
        if (!document.isObject()
                || !document.properties().stream().allMatch(member -> MEMBERS.contains(member.getKey()))) {
            throw new InvalidDocumentException("It must be a JSON object with any of " + MEMBERS + ".");
        }
        return document.isEmpty()
                ? null
                : new Chaos(
                        (long) number(document, "seed", 0, 1L << 53, 0),
                        number(document, "duplicates", 0, 1, 0),
                        number(document, "reorder", 0, 1, 0),
                        (int) number(document, "maxDelayMillis", 1, 60_000, 500),
                        Json.write(document));
    }

    private static double number(JsonNode document, String name, long least, long most, double fallback) {
        JsonNode value = document.path(name);
        if (!value.isMissingNode() && (!value.isNumber() || value.asDouble() < least || value.asDouble() > most)) {
            throw new InvalidDocumentException(name + " must be a number from " + least + " to " + most + ".");
        }
        return value.asDouble(fallback);
    }

    /** The random choices for one queue or subscription. They restart from the seed whenever the setting changes. */
    public static final class Dice {
        private @Nullable Chaos current;
        private SplittableRandom random = new SplittableRandom(0);

        /** A delay for each copy that the next message is to have. */
        public long[] delaysMillis(Chaos chaos) {
            if (!chaos.equals(current)) {
                current = chaos;
                random = new SplittableRandom(chaos.seed);
            }
            long[] delays = new long[random.nextDouble() < chaos.duplicates ? 2 : 1];
            Arrays.setAll(
                    delays,
                    copy -> random.nextDouble() < chaos.reorder ? 1 + random.nextLong(chaos.maxDelayMillis) : 0);
            return delays;
        }
    }
}
