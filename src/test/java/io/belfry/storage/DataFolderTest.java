package io.belfry.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.model.SetupException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DataFolderTest {
    @Test
    void aFailedFirstStartIsNotFollowedByOneWithFewerShards(@TempDir Path path) {
        try (DataFolder unfinished = DataFolder.open(path, 2)) {
            unfinished.openStore(0).close();
            unfinished.openStore(1).close();
        }

        assertThatThrownBy(() -> DataFolder.open(path, 1))
                .isInstanceOf(SetupException.class)
                .hasMessageContaining("the same number of shards");
        try (DataFolder again = DataFolder.open(path, 2)) {
            assertThat(again.isFresh()).isTrue();
        }
    }
}
