package io.belfry.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.config.Config;
import io.belfry.embedded.Belfry;
import io.belfry.model.InvalidDocumentException;
import io.belfry.model.LocalPaths;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A URL where a path belongs is refused, and never taken for a local folder. */
class PathArgumentsTest {
    private static final String URL = "s3://bucket/x";
    private static final String REFUSAL = "expected a path on this machine";

    /** The commands are only parsed, so none can run if a path gets through. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "backup %s",
                "restore %s",
                "restore backup --data %s",
                "serve --data %s",
                "serve --config %s",
                "config check %s",
                "rotate-master-key --data=%s",
                "cluster import --config belfry.yaml --data %s",
                "doctor --ca-bundle %s"
            })
    void everyCommandRefusesIt(String command) {
        String[] words = command.formatted(URL).split(" ");

        assertThatThrownBy(() -> Main.commandLine(name -> null, words).parseArgs(words))
                .hasMessageContaining(REFUSAL);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "audit: {directory: '%s'}",
                "streams: {s: {directory: '%s'}}",
                "functions: {f: {command: [x], directory: '%s'}}",
                "functions: {f: {command: [x], readable: ['%s']}}",
                "functions: {f: {command: [x], writable: ['%s']}}",
                "delivery: {ca-bundle: '%s'}",
                "tls: {certificate: '%1$s', key: '%1$s'}",
                "accounts: {'000000000000': {users: {u: {policies: {p: '%s'}}}}}"
            })
    void everyConfigKeyRefusesIt(String yaml) {
        assertThatThrownBy(() -> Config.parse(yaml.formatted(URL), name -> null))
                .hasMessageContainingAll("line 1", REFUSAL);
    }

    @Test
    void theEmbeddedServerRefusesIt() {
        assertThatThrownBy(() -> Belfry.options().data(Path.of(URL))).hasMessageContaining(REFUSAL);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "gs://b",
                "HTTPS://user:secret@host/x",
                "file:///backups",
                "git+ssh://host/x",
                "s3:/bucket",
                " s3://bucket",
                "nas:/backups",
                "me@nas:backups",
                "arn:aws:s3:::bucket",
                "~/backups",
                "",
                "a\0b"
            })
    void otherTextThatIsNoLocalPathIsRefused(String written) {
        assertThatThrownBy(() -> LocalPaths.parse(written))
                .isInstanceOf(InvalidDocumentException.class)
                .hasMessageNotContaining("secret");
    }

    @ParameterizedTest
    @ValueSource(strings = {"./s3:/bucket", "/backups/s3://x", "backup-2027-01-04T13:00/x", "C:/backups", "~old", "."})
    void anOddLocalPathIsKept(String written) {
        assertThat(LocalPaths.parse(written)).isEqualTo(Path.of(written));
    }
}
