package io.belfry.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.testing.TlsFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigCheckTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "tls: {certificate: certificate.pem, key: key.pem}       | 0 | is valid",
                "tls: {certificate: certificate.pem, key: other/key.pem} | 1 | the key does not belong",
                "delivery: {ca-bundle: key.pem}                          | 1 | key.pem",
                "quotas: [{action: 'sns:Publsh', per-second: 1}]         | 1 | covers no action"
            })
    void findsWhatWouldStopAStart(String yaml, int exitCode, String said, @TempDir Path home)
            throws IOException, InterruptedException {
        TlsFiles.writeTo(Files.createDirectory(home.resolve("other")));
        Path file = Files.writeString(TlsFiles.writeTo(home).config(), yaml);

        try (BelfryProcess check =
                new BelfryProcess(Main.class, home, Map.of(), List.of("config", "check", file.toString()))) {
            assertThat(check.exitCode()).as(check.output()).isEqualTo(exitCode);
            assertThat(check.output()).contains(said).doesNotContain("Exception");
        }
    }
}
