package io.belfry.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.broker.queue.QueueSettings;
import io.belfry.broker.topic.SubscriptionSettings;
import io.belfry.broker.topic.TopicSettings;
import io.belfry.model.ApiException;
import io.belfry.storage.AddedAttributes.Resource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class AddedAttributesTest {
    /** What the first release knew. It never changes. */
    private static final Path FIRST_FORMAT = Path.of("src/test/resources/first-attributes.txt");

    @Test
    void everyAttributeThatTheFirstReleaseLacksIsDeclared() throws IOException {
        Set<String> undeclared = new TreeSet<>();
        for (boolean fifo : new boolean[] {false, true}) {
            collect(Resource.QUEUE, QueueSettings.defaults(fifo)::with, undeclared);
            collect(Resource.TOPIC, TopicSettings.defaults(fifo)::with, undeclared);
        }
        collect(Resource.SUBSCRIPTION, SubscriptionSettings.DEFAULTS::with, undeclared);

        List<String> released = Files.readAllLines(FIRST_FORMAT);
        assertThat(released.stream().filter(name -> !undeclared.remove(name)))
                .as("released attributes that are no longer read")
                .isEmpty();
        assertThat(undeclared)
                .as("new attributes that AddedAttributes does not declare")
                .isEmpty();
    }

    @Test
    void noAttributeIsNewerThanTheBuild() {
        assertThat(AddedAttributes.DECLARED.versions())
                .as("Raise Format.VERSION, as CONTRIBUTING.md says.")
                .allMatch(since -> since <= Format.VERSION);
    }

    @Test
    void aNewAttributeIsRefusedWhileOlderNodesRun() {
        AddedAttributes added =
                new AddedAttributes(Map.of(new AddedAttributes.Name(Resource.TOPIC, "Belfry.Colour"), Format.VERSION));
        Runnable setsIt =
                () -> added.requireWritable(Resource.TOPIC, Map.of("DisplayName", "a", "Belfry.Colour", "red"));
        WritableFormat format = new WritableFormat();
        assertThatCode(() -> format.enforceDuring(setsIt)).doesNotThrowAnyException();

        format.set(Format.VERSION - 1);

        assertThatThrownBy(() -> format.enforceDuring(setsIt))
                .isInstanceOf(ApiException.class)
                .hasMessageStartingWith("The attribute Belfry.Colour cannot be used until every node");
    }

    /** Notes the names that a parser of settings asks for. */
    private static void collect(Resource resource, Consumer<Map<String, String>> parser, Set<String> undeclared) {
        parser.accept(new HashMap<>() {
            @Override
            public String get(Object name) {
                if (AddedAttributes.DECLARED.since(resource, (String) name) == Format.FIRST) {
                    undeclared.add(resource.name().toLowerCase(Locale.ROOT) + " " + name);
                }
                return null;
            }
        });
    }
}
