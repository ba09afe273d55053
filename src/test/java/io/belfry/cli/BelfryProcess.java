package io.belfry.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.belfry.model.Caller;
import io.belfry.testing.Clients;
import io.belfry.testing.Jvm;
import io.belfry.testing.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** The program in a JVM of its own, with its output and errors in one file. */
public final class BelfryProcess implements AutoCloseable {
    private static final String READY = "Belfry is ready at ";

    private final Process process;
    private final Path output;

    /** @param home the working directory, so that the default data folder is in it */
    public BelfryProcess(Class<?> main, Path home, Map<String, String> environment, List<String> arguments)
            throws IOException {
        this(Jvm.command(main), home, environment, arguments);
    }

    /** @param program the command that starts the JVM */
    public BelfryProcess(List<String> program, Path home, Map<String, String> environment, List<String> arguments)
            throws IOException {
        List<String> command = new ArrayList<>(program);
        command.addAll(arguments);
        output = Files.createTempFile(home, "output", ".txt");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(home.toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile());
        builder.environment().clear();
        builder.environment().putAll(environment);
        process = builder.start();
    }

    /** On a free port, with the test's root key. */
    public static BelfryProcess serve(Path home, String... options) throws IOException {
        return serve(home, TestServer.ENVIRONMENT, options);
    }

    public static BelfryProcess serve(Path home, Map<String, String> environment, String... options)
            throws IOException {
        return serveUnder(List.of(), home, environment, options);
    }

    /** @param wrapper a command that ends by becoming the one that follows it, such as {@code env} */
    public static BelfryProcess serveUnder(
            List<String> wrapper, Path home, Map<String, String> environment, String... options) throws IOException {
        List<String> program = new ArrayList<>(wrapper);
        program.addAll(Jvm.command(Main.class));
        program.addAll(List.of("serve", "--port", "0"));
        return new BelfryProcess(program, home, environment, List.of(options));
    }

    public static Path dataIn(Path home) {
        return home.resolve("belfry-data");
    }

    /** Waits until it is ready. */
    public String url() throws IOException {
        await().pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofSeconds(60))
                .until(() -> !process.isAlive() || (output().contains(READY) && output().endsWith("\n")));
        String text = output();
        assertThat(text).contains(READY);
        int start = text.indexOf(READY) + READY.length();
        return text.substring(start, text.indexOf('\n', start));
    }

    public Clients connect() throws IOException {
        return new Clients(url(), TestServer.KEY_ID, TestServer.SECRET, Caller.DEFAULT_REGION);
    }

    public long pid() {
        return process.pid();
    }

    public String output() throws IOException {
        return Files.readString(output);
    }

    public int exitCode() throws InterruptedException, IOException {
        assertThat(process.waitFor(60, TimeUnit.SECONDS))
                .as("exits: %s", output())
                .isTrue();
        return process.exitValue();
    }

    /** Sends SIGTERM, and gives the exit code. */
    public int terminate() throws InterruptedException, IOException {
        process.destroy();
        return exitCode();
    }

    /** Sends SIGKILL. */
    public void kill() {
        process.destroyForcibly().onExit().join();
    }

    @Override
    public void close() {
        kill();
    }
}
