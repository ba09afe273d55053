package io.belfry.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.model.Digests;
import io.belfry.testing.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The deduplication ids and failure reasons that {@link FrozenData} has in clear, and a search for them in raw bytes. */
public final class ClearTexts {
    /** They are short, so that compression seldom breaks one up. */
    public static final List<String> ALL = Stream.concat(
                    Stream.of(
                                    "a1 leased",
                                    "a2 blocked",
                                    "b1 visible",
                                    "c1 delayed",
                                    "secret kept",
                                    "secret locked",
                                    "secret held",
                                    "secret bounced",
                                    "secret leaving")
                            .map(body -> Digests.sha256Hex(body.getBytes(UTF_8)).substring(0, 16)),
                    Stream.of(
                            "chosen-by-the",
                            "has no policy",
                            "answered 404",
                            "answered 503",
                            "was pending",
                            "ended before"))
            .toList();

    private ClearTexts() {}

    public static List<String> in(byte[] bytes) {
        String text = new String(bytes, ISO_8859_1);
        return ALL.stream().filter(text::contains).toList();
    }

    public static Set<String> in(Path folder) throws IOException {
        Set<String> found = new TreeSet<>();
        for (Path file : Folders.filesIn(folder)) {
            found.addAll(in(Files.readAllBytes(file)));
        }
        return found;
    }
}
