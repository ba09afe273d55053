package io.belfry.cli.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Message bodies that are computed from the message's number, so that every received one can be checked to the last
 * character.
 */
final class Payloads {
    private static final String JSON_OPENING = "{\"id\":\"";
    private static final int ID_DIGITS = 8;
    private static final int VARIANTS = 64;
    private static final List<String> NOTES =
            List.of("Grüße aus Köln", "said \\\"leave it at the door\\\"", "配達は午前中に", "livraison à l'étage 🔔", "none");

    private final boolean json;
    private final int queues;
    private final List<String> tails = new ArrayList<>();

    Payloads(BenchPlan plan) {
        this.json = plan.jsonBodies() || plan.workload() == BenchPlan.Workload.BODY_FILTER;
        this.queues = plan.queues();
        SplittableRandom random = new SplittableRandom(1);
        int headBytes = head(0).length();
        for (int i = 0; i < VARIANTS; i++) {
            tails.add(
                    json
                            ? jsonTail(random, plan.bodyBytes() - headBytes)
                            : letters(random, plan.bodyBytes() - headBytes));
        }
    }

    static String tenant(int queue) {
        return "t" + HexFormat.of().toHexDigits(queue);
    }

    /** The queue whose filter the message passes. Messages are spread over the queues evenly, in a scattered order. */
    int queueOf(int id) {
        return (int) (id * 2_654_435_761L % queues);
    }

    String body(int id) {
        return head(id) + tails.get(id % VARIANTS);
    }

    /** The message's number, or -1 if the body is not exactly one that was sent. */
    int identify(String body) {
        int start = json ? JSON_OPENING.length() : 0;
        try {
            int id = HexFormat.fromHexDigits(body, start, start + ID_DIGITS);
            return id >= 0 && body.equals(body(id)) ? id : -1;
        } catch (IndexOutOfBoundsException | IllegalArgumentException damaged) {
            return -1;
        }
    }

    private String head(int id) {
        String digits = HexFormat.of().toHexDigits(id);
        return json
                ? JSON_OPENING + digits + "\",\"order\":{\"tenant\":\"" + tenant(queueOf(id)) + "\",\"items\":["
                : digits;
    }

    private static String jsonTail(SplittableRandom random, int bytes) {
        StringBuilder text = new StringBuilder();
        int room = bytes - "\"\"]}}".length();
        while (true) {
            String item = "{\"sku\":\"" + letters(random, 8) + "\",\"cents\":" + random.nextInt(100_000)
                    + ",\"note\":\"" + NOTES.get(random.nextInt(NOTES.size())) + "\"},";
            int size = item.getBytes(UTF_8).length;
            if (size > room) {
                return text + "\"" + letters(random, room) + "\"]}}";
            }
            text.append(item);
            room -= size;
        }
    }

    private static String letters(SplittableRandom random, int count) {
        StringBuilder text = new StringBuilder();
        random.ints(count, 'a', 'z' + 1).forEach(text::appendCodePoint);
        return text.toString();
    }
}
