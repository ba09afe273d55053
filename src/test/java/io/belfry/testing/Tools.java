package io.belfry.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Assumptions;

/** What a trial needs of the machine. Without it the trial is skipped, unless BELFRY_REQUIRE_TOOLS is set, as in CI. */
public final class Tools {
    private Tools() {}

    /** Runs a command that succeeds only if the machine has it. */
    public static void require(String what, String... command) throws InterruptedException {
        String failure;
        try {
            Process process =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            if (process.waitFor() == 0) {
                return;
            }
            failure = output.strip();
        } catch (IOException e) {
            failure = e.getMessage();
        }
        String reason = "this trial needs " + what + ": " + failure;
        assertThat(System.getenv("BELFRY_REQUIRE_TOOLS"))
                .withFailMessage(reason)
                .isNull();
        System.err.println("Skipped: " + reason);
        Assumptions.abort(reason);
    }
}
