package io.belfry.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.api.sigv4.AccessKey;
import io.belfry.config.Config;
import io.belfry.model.Clock;
import io.belfry.model.SetupException;
import io.belfry.testing.Folders;
import io.belfry.testing.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RootAccessKeyTest {
    private static final String PROFILE = "[%s]\naws_access_key_id = %s\naws_secret_access_key = secret-of-%<s\n";

    @TempDir
    Path data;

    @Test
    void theFileCanBeTakenAwayAndTheKeyIsThenNowhereInClear() throws IOException {
        writeFile(PROFILE.formatted("default", "FIRST"));
        start(Map.of());
        Files.delete(data.resolve("credentials"));

        assertThat(start(Map.of()).rootKey()).extracting(AccessKey::secret).isEqualTo("secret-of-FIRST");
        for (Path file : Folders.filesIn(data)) {
            assertThat(Files.readString(file, ISO_8859_1)).doesNotContain("secret-of-FIRST");
        }
    }

    @Test
    void anotherKeyInTheFileReplacesTheOldOneForGood() throws IOException {
        writeFile(PROFILE.formatted("default", "LEAKED"));
        start(Map.of());
        writeFile(PROFILE.formatted("default", "NEW"));
        assertThat(start(Map.of()).rootKey().id()).isNotEqualTo("LEAKED");

        Files.delete(data.resolve("credentials"));
        assertThat(start(Map.of()).rootKey().id()).isEqualTo("NEW");
    }

    @Test
    void onlyTheDefaultProfileIsRoot() throws IOException {
        writeFile(PROFILE.formatted("before", "A")
                + PROFILE.formatted("default", "ROOT")
                + PROFILE.formatted("after", "B"));
        assertThat(start(Map.of()).rootKey().id()).isEqualTo("ROOT");

        writeFile(PROFILE.formatted("other", "A"));
        assertThatThrownBy(() -> start(Map.of()))
                .isInstanceOf(SetupException.class)
                .hasMessageContaining("[default]");
    }

    @Test
    void aKeyFromTheEnvironmentIsTheOnlyRootKey() throws IOException {
        writeFile(PROFILE.formatted("default", "FILED"));
        start(Map.of());

        Secrets secrets = start(TestServer.ENVIRONMENT);
        assertThat(secrets.rootKey().id()).isEqualTo(TestServer.KEY_ID);
    }

    @ParameterizedTest
    @ValueSource(strings = {"BELFRY_ROOT_ACCESS_KEY_ID", "BELFRY_ROOT_SECRET_ACCESS_KEY"})
    void halfAKeyIsRefusedBeforeAnyMasterKeyIsSettled(String variable) {
        assertThatThrownBy(() -> start(Map.of(variable, "half", "BELFRY_MASTER_KEY", "ab".repeat(32))))
                .isInstanceOf(SetupException.class)
                .hasMessageContaining("Set both");

        assertThat(start(TestServer.ENVIRONMENT).rootKey().id()).isEqualTo(TestServer.KEY_ID);
    }

    private void writeFile(String text) throws IOException {
        Files.writeString(data.resolve("credentials"), text);
    }

    private Secrets start(Map<String, String> environment) {
        try (Storage storage = new Storage(new ServerOptions(
                "127.0.0.1",
                0,
                data,
                false,
                ServerOptions.Mode.PRODUCTION,
                Config.DEFAULT,
                Clock.SYSTEM,
                environment::get))) {
            return storage.secrets();
        }
    }
}
