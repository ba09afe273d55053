package io.belfry.api.http;

import static java.util.Objects.requireNonNull;

import io.belfry.model.Digests;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The console's files, read from the class path when they are first asked for. */
final class ConsoleFiles {
    /** The only dot is the extension's, so that a name cannot leave the console's folder. */
    private static final Pattern NAME = Pattern.compile("[a-z0-9-]+(?:/[a-z0-9-]+)?\\.(html|js|css|svg)");

    private static final Map<String, String> TYPES = Map.of(
            "html", "text/html; charset=utf-8",
            "js", "text/javascript; charset=utf-8",
            "css", "text/css; charset=utf-8",
            "svg", "image/svg+xml");

    private static final String WEBJARS = "/META-INF/resources/webjars/";
    private static final Map<String, String> VENDORED = Map.of(
            "vendor/sha256.js", WEBJARS + "js-sha256/0.11.0/src/sha256.js",
            "vendor/uplot.js", WEBJARS + "uplot/1.6.30/dist/uPlot.esm.js",
            "vendor/uplot.css", WEBJARS + "uplot/1.6.30/dist/uPlot.min.css");

    private final Map<String, Asset> read = new ConcurrentHashMap<>();

    /** @param tag an ETag that is a hash of the content, so that every node gives the same one */
    record Asset(String type, String tag, byte[] bytes) {}

    /** It may block. Null if there is no such file. */
    @Nullable
    Asset find(String name) {
        return read.computeIfAbsent(name, ConsoleFiles::load);
    }

    private static @Nullable Asset load(String name) {
        Matcher parts = NAME.matcher(name);
        if (!parts.matches()) {
            return null;
        }
        try (InputStream in = ConsoleFiles.class.getResourceAsStream(VENDORED.getOrDefault(name, "/console/" + name))) {
            if (in == null) {
                return null;
            }
            byte[] bytes = in.readAllBytes();
            return new Asset(requireNonNull(TYPES.get(parts.group(1))), '"' + Digests.sha256Hex(bytes) + '"', bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
