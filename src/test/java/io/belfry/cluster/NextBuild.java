package io.belfry.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.storage.Format;
import io.belfry.testing.Patches;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A stand-in for the next release, made from this source. It has a higher version, a new stored field, a new call, a new
 * member in an old call, and a renamed class.
 */
final class NextBuild {
    static final int VERSION = Format.VERSION + 1;

    /** In place of the real five minutes. */
    static final Duration WAIT = Duration.ofSeconds(2);

    /** The value of the new field, which every copy that passes between two shards gets. */
    static final String STORED = "a field of the next release";

    /** What a node prints when the new call reaches it from another. */
    static final String CALLED = "a call of the next release";

    private static final Path MAIN = Path.of("src/main/java/io/belfry");

    /** It tries its call at once, so that it is the codec which has to hold it back. */
    private static final String FEATURE = """
            package io.belfry.broker.shard;

            import io.belfry.model.SentSince;
            import io.belfry.storage.Field;
            import io.belfry.storage.WritableFormat;

            public final class Feature {
                private static volatile WritableFormat format;

                @SentSince(%d)
                record Greet(long process) implements RemoteStep<Boolean> {
                    public Boolean run(ShardState state) {
                        if (process != ProcessHandle.current().pid()) {
                            System.out.println("%s");
                        }
                        return true;
                    }
                }

                public static void tick(Shards shards) {
                    format = shards.catalog().format();
                    shards.sendToEach(new Greet(ProcessHandle.current().pid()));
                }

                public static String field() {
                    return format != null && format.allows(Field.NEXT) ? "%s" : null;
                }
            }
            """.formatted(VERSION, CALLED, STORED);

    private final Map<Path, String> sources = new HashMap<>();

    private NextBuild() {}

    /** Fills the folder with what must stand before this build on the class path. */
    static void makeIn(Path folder) throws IOException {
        NextBuild next = new NextBuild();
        next.takeUsersOfTheVersion();
        next.patch("storage/Format", "int VERSION = " + Format.VERSION + ";", "int VERSION = " + VERSION + ";");
        next.patch("cluster/VersionRaiser", "Duration.ofMinutes(5)", "Duration.ofMillis(" + WAIT.toMillis() + ")");

        next.sources.put(Path.of("Feature.java"), FEATURE);
        next.patch(
                "cluster/Cluster",
                "timer -> raiser.raiseIfDue(shards)",
                "timer -> { raiser.raiseIfDue(shards); io.belfry.broker.shard.Feature.tick(shards); }");

        next.patch("storage/Field", "implements Versioned {", "implements Versioned { NEXT(9999, " + VERSION + "),");
        next.patch(
                "broker/queue/QueueCopy",
                ".number(ageMillis)",
                ".number(ageMillis).added(io.belfry.storage.Field.NEXT, io.belfry.broker.shard.Feature.field(), RecordWriter::text)");

        next.patch(
                "broker/shard/Shards",
                "record Receive(",
                "record TakeBatch(@io.belfry.model.SentSince(" + VERSION + ") String note, ");
        next.patch("broker/shard/Shards", "new Receive(", "new TakeBatch(\"new\", ");
        Path names = folder.resolve(WireNames.FILE);
        Files.createDirectories(names.getParent());
        Files.writeString(
                names,
                Files.readString(Path.of("src/main/resources", WireNames.FILE))
                                .replace("Shards$Receive", "Shards$TakeBatch")
                        + "greet = io.belfry.broker.shard.Feature$Greet\n");

        next.compileInto(folder);
    }

    /** The compiler copies a constant into every class that uses it. */
    private void takeUsersOfTheVersion() throws IOException {
        try (Stream<Path> files = Files.walk(MAIN)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                String source = Files.readString(file);
                if (source.contains("Format.VERSION")) {
                    sources.put(file, source);
                }
            }
        }
    }

    private void patch(String type, String find, String replacement) throws IOException {
        Path file = MAIN.resolve(type + ".java");
        String patched = Patches.replaceOnce(sources.getOrDefault(file, Files.readString(file)), find, replacement);
        assertThat(patched)
                .as("%s should have '%s' once. If it has changed, mend this patch.", file, find)
                .isNotNull();
        sources.put(file, patched);
    }

    private void compileInto(Path folder) throws IOException {
        List<Path> copies = new ArrayList<>();
        for (Map.Entry<Path, String> source : sources.entrySet()) {
            copies.add(Files.writeString(folder.resolve(source.getKey().getFileName()), source.getValue()));
        }
        assertThat(Patches.compile(copies, folder))
                .as("the next build compiles")
                .isTrue();
    }
}
