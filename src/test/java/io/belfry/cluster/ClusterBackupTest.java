package io.belfry.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.api.admin.BackupAction;
import io.belfry.testing.AccessKeyClient;
import io.belfry.testing.PlainHttp;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClusterBackupTest {
    @Test
    void aNodeSaysThatItsDataIsInKafka(@TempDir Path folder) throws IOException {
        try (TestCluster cluster = new TestCluster(folder, "replicas: 1, shards: 1")) {
            PlainHttp.Reply reply = AccessKeyClient.rootOf(cluster.start(0))
                    .tryAdmin(BackupAction.START.operation(), new BackupAction.Start(true));
            assertThat(reply.status()).isEqualTo(400);
            assertThat(reply.body()).contains("node of a cluster", "Kafka");
        }
    }
}
