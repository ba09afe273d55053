package io.belfry.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.cli.BelfryProcess;
import io.belfry.config.Config;
import io.belfry.model.Clock;
import io.belfry.model.SetupException;
import io.belfry.storage.DataFolder;
import io.belfry.storage.Format;
import io.belfry.storage.Kind;
import io.belfry.storage.PrivateFiles;
import io.belfry.testing.Clients;
import io.belfry.testing.Damage;
import io.belfry.testing.Folders;
import io.belfry.testing.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.services.sqs.model.Message;

/** A server on a folder with one damaged file names the damage, or has every message. {@code DamagedStoreTest} goes deeper. */
class DamagedFolderTest {
    private static final List<String> BODIES = List.of("in a table", "in the log", "in the journal");

    @TempDir
    static Path whole;

    @TempDir
    Path home;

    /** As a kill leaves it. */
    @BeforeAll
    static void fill(@TempDir Path running) throws IOException {
        try (TestServer server = start(running)) {
            send(server, BODIES.get(0));
        }
        try (TestServer server = start(running)) {
            send(server, BODIES.get(1));
            // It hands what waits in memory to RocksDB.
            server.server()
                    .shards()
                    .askFirst(state -> state.context().transaction().generationsOf(Kind.BODY))
                    .await();
            send(server, BODIES.get(2));
            Folders.copy(running, whole);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "format",
                "master.key",
                "credentials",
                "journal",
                "acknowledged",
                "CURRENT",
                "MANIFEST-.*",
                ".*\\.log",
                ".*\\.sst"
            })
    void itRefusesClearlyOrHasEveryMessage(String name) throws IOException {
        for (Damage damage : List.of(Damage.FLIPPED, Damage.CUT)) {
            Path data = home.resolve(damage.name());
            Folders.copy(whole, data);
            Path file = Folders.filesIn(data).stream()
                    .filter(each -> each.getFileName().toString().matches(name))
                    .findFirst()
                    .orElseThrow();
            damage.apply(file, (int) Files.size(file) - 3);

            try (TestServer server = start(data)) {
                Clients aws = server.clients();
                assertThat(aws.take(aws.createQueue("jobs", Map.of()), BODIES.size()))
                        .map(Message::body)
                        .containsExactlyInAnyOrderElementsOf(BODIES);
            } catch (SetupException refusal) {
                assertThat(refusal.getMessage())
                        .contains(data.toString())
                        .containsPattern("(?i)damaged|corrupt|master key|cannot open the store");
            }
        }
    }

    @Test
    void theRealProcessRefusesAManifestThatWasCutShortInOneLine() throws Exception {
        Path data = BelfryProcess.dataIn(home);
        Folders.copy(whole, data);
        Path manifest = data.resolve("shard-0").resolve(PrivateFiles.read(data.resolve("shard-0/CURRENT")));
        Damage.CUT.apply(manifest, (int) Files.size(manifest) - 1);
        try (BelfryProcess server = BelfryProcess.serve(home)) {
            assertThat(server.exitCode()).isEqualTo(1);
            assertThat(server.output()).hasLineCount(1).contains("is damaged", "Restore a backup");
        }
    }

    @Test
    void aRootSecretThatWasCutShortDoesNotBecomeTheRootKey() throws IOException {
        Folders.copy(whole, home);
        Path credentials = home.resolve("credentials");
        Damage.CUT.apply(credentials, Files.readString(credentials).lastIndexOf(' ') + 2);
        assertThatThrownBy(() -> start(home)).hasMessageContaining("its secret is cut short");
    }

    @Test
    void aFormatFileThatCountsTooFewShardsHidesNoStore() throws IOException {
        TestServer.configured(home, "shards: 3").close();
        Files.writeString(home.resolve("data/format"), "version=1\nshards=1\n");
        assertThatThrownBy(() -> start(home.resolve("data"))).hasMessageContaining("there is a store shard-1");
        assertThatThrownBy(() -> DataFolder.openExisting(home.resolve("data")))
                .hasMessageContaining("there is a store shard-1");
    }

    @Test
    void aNewerFormatIsNamedWhateverElseItsFileSaysAndNothingIsChanged() throws IOException {
        Folders.copy(whole, home);
        Files.writeString(home.resolve("format"), "version=99\nlayout=other\n");
        List<Path> before = Folders.filesIn(home);
        assertThatThrownBy(() -> start(home))
                .hasMessageContaining("has format version 99, and this Belfry reads versions 1 to " + Format.VERSION);
        assertThatThrownBy(() -> MasterKey.rotate(home, variable -> null))
                .hasMessageContaining("has format version 99");
        assertThat(Folders.filesIn(home)).isEqualTo(before);
    }

    private static void send(TestServer server, String body) {
        String queue = server.clients().createQueue("jobs", Map.of());
        server.clients().sqs().sendMessage(call -> call.queueUrl(queue).messageBody(body));
    }

    /** With both its keys in files. */
    private static TestServer start(Path data) {
        return new TestServer(new ServerOptions(
                "127.0.0.1", 0, data, false, ServerOptions.Mode.DEV, Config.DEFAULT, Clock.SYSTEM, variable -> null));
    }
}
