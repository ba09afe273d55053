package io.belfry.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.broker.testing.Simulation;
import io.belfry.model.Content;
import io.belfry.model.MessageAttribute;
import io.belfry.model.Publication;
import io.belfry.storage.Body;
import java.util.List;

/**
 * A message that a user makes. Its text has its number, by which it is known wherever it turns up.
 *
 * @param colour what filters look at, or null
 */
record Note(int number, String colour, String group, String deduplicationId) {
    private static final String OPENING = "{\"n\":";

    static int numberOf(Body body) {
        String text = Simulation.textOf(body);
        return Integer.parseInt(text, OPENING.length(), text.indexOf(','), 10);
    }

    String text() {
        return OPENING + number + (colour == null ? ",\"plain\":true}" : ",\"colour\":\"" + colour + "\"}");
    }

    Content content(Publication publication) {
        List<MessageAttribute> attributes =
                colour == null ? List.of() : List.of(new MessageAttribute.Text("colour", "String", colour));
        return new Content(text().getBytes(UTF_8), attributes, "sender", null, publication);
    }
}
