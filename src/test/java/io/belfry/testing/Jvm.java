package io.belfry.testing;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Commands that start another JVM like this one. */
public final class Jvm {
    public static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();
    public static final String CLASS_PATH = System.getProperty("java.class.path");

    private Jvm() {}

    /** With the tests' classes, and tuned to start quickly beside many others. Arguments can be added to the list. */
    public static List<String> command(Class<?> main, String... options) {
        List<String> command = new ArrayList<>(
                List.of(JAVA, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "--enable-native-access=ALL-UNNAMED"));
        command.addAll(List.of(options));
        command.addAll(List.of("-cp", CLASS_PATH, main.getName()));
        return command;
    }
}
