package io.belfry.testing;

import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** Makes changed copies of the product's classes, which are then loaded in place of the real ones. */
public final class Patches {
    private Patches() {}

    /** Null unless the text occurs exactly once. White space is ignored, so that formatting breaks no patch. */
    public static String replaceOnce(String source, String find, String replacement) {
        Pattern pattern = Pattern.compile(find.replace(" ", "")
                .chars()
                .mapToObj(c -> Pattern.quote(Character.toString(c)))
                .collect(Collectors.joining("\\s*")));
        Matcher matcher = pattern.matcher(source);
        return matcher.results().count() == 1 ? matcher.replaceFirst(Matcher.quoteReplacement(replacement)) : null;
    }

    /** Compiles against this JVM's classes. False if that fails, and then the compiler has printed why. */
    public static boolean compile(List<Path> sources, Path classes) {
        Stream<String> options =
                Stream.of("-proc:none", "-encoding", "UTF-8", "-cp", Jvm.CLASS_PATH, "-d", classes.toString());
        return ToolProvider.getSystemJavaCompiler()
                        .run(
                                null,
                                null,
                                null,
                                Stream.concat(options, sources.stream().map(Path::toString))
                                        .toArray(String[]::new))
                == 0;
    }
}
