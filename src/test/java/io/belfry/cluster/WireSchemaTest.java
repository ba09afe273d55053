package io.belfry.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.fail;

import io.belfry.cluster.WireSchema.Line;
import io.belfry.storage.Format;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Nodes of two releases run side by side during an upgrade, so what a release sends can never change. */
class WireSchemaTest {
    private static final Path NAMES = Path.of("src/main/resources", WireNames.FILE);
    private static final Path PROTOCOL = Path.of("src/test/resources/cluster-protocol.txt");
    private static final String RELEASED = "released ";

    private static final String RECORD = """
            The cluster's protocol has changed, in a way that no released node can notice. To record that, run
                BELFRY_RECORD_PROTOCOL=1 mvn test -Dtest=WireSchemaTest
            and commit %s and %s.""".formatted(NAMES, PROTOCOL);
    private static final String RESTORE = """
            Released nodes send or expect the lines below, and the code no longer has them.
            If you renamed or moved a class, put its new name on the right side of its line in %s.
            If you renamed a member or an enum's constant, give it @JsonProperty("its old name").
            Do not remove anything or change its type. Add a new member or call beside the old one.""".formatted(NAMES);
    private static final String MARK = """
            Released nodes cannot read the lines below. Mark each new call, member or constant with @SentSince(%d),
            and raise Format.VERSION to that if it is lower. Use a new call only when the cluster's version allows it.""";

    @Test
    void theProtocolIsAsRecorded() throws IOException {
        WireSchema schema = new WireSchema(WireNames.load());
        // On one machine a step never leaves memory, so such a fault would show only in a cluster.
        assertThat(schema.faults)
                .as("What nodes send must be records of plain data")
                .isEmpty();

        List<String> file = Files.readAllLines(PROTOCOL);
        int released = file.stream()
                .filter(line -> line.startsWith(RELEASED))
                .mapToInt(line -> Integer.parseInt(line.substring(RELEASED.length())))
                .sum();
        Set<Line> recorded = file.stream()
                .filter(WireSchemaTest::isContent)
                .filter(line -> !line.startsWith(RELEASED))
                .map(Line::parse)
                .collect(Collectors.toSet());
        String breaches = breaches(recorded, schema.lines, released, Format.VERSION);
        if (!breaches.isEmpty()) {
            fail(breaches);
        }

        if (System.getenv("BELFRY_RECORD_PROTOCOL") != null) {
            rewrite(
                    PROTOCOL,
                    Stream.concat(
                            Stream.of(RELEASED + released),
                            schema.lines.stream().map(Line::toString)));
            rewrite(
                    NAMES,
                    schema.classesByName.entrySet().stream().map(entry -> entry.getKey() + " = " + entry.getValue()));
        } else if (!recorded.equals(schema.lines) || !schema.classesByName.equals(WireNames.load())) {
            fail(RECORD
                    + listing("\nGone:", missingFrom(schema.lines, recorded))
                    + listing("\nNew:", missingFrom(recorded, schema.lines)));
        }
    }

    @Test
    void aReleasedProtocolMayOnlyGrowUnderANewVersion() {
        Line old = new Line(2, "call.name: text");

        assertThat(breaches(Set.of(old), Set.of(old, new Line(3, "call.more: int")), 2, 3))
                .isEmpty();
        assertThat(breaches(Set.of(old), Set.of(old, new Line(2, "call.more: int")), 2, 3))
                .contains("@SentSince(3)", "call.more");
        assertThat(breaches(Set.of(old), Set.of(old, new Line(3, "call.more: int")), 2, 2))
                .contains("raise Format.VERSION");
        assertThat(breaches(Set.of(old), Set.of(new Line(2, "call.title: text")), 2, 3))
                .contains("@JsonProperty", "call.name");
    }

    /** The changes that would break a node of a released version, with what to do about them. Empty if there are none. */
    private static String breaches(Set<Line> recorded, Set<Line> actual, int released, int version) {
        return listing(RESTORE, missingFrom(actual, recorded).filter(line -> line.since() <= released))
                + listing(
                        MARK.formatted(released + 1),
                        missingFrom(recorded, actual)
                                .filter(line -> line.since() <= released || line.since() > version));
    }

    private static Stream<Line> missingFrom(Set<Line> lines, Set<Line> wanted) {
        return wanted.stream().filter(line -> !lines.contains(line));
    }

    private static String listing(String heading, Stream<Line> lines) {
        String listed = lines.map(line -> "    " + line + "\n").sorted().collect(Collectors.joining());
        return listed.isEmpty() ? "" : heading + "\n" + listed;
    }

    private static boolean isContent(String line) {
        return !line.startsWith("#");
    }

    private static void rewrite(Path file, Stream<String> content) throws IOException {
        Files.write(
                file,
                Stream.concat(Files.readAllLines(file).stream().filter(line -> !isContent(line)), content)
                        .toList());
    }
}
