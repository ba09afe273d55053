package io.belfry.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class PlantedFaultsTest {
    @Test
    void eachFaultQuotesTheSourceAsItIs() throws IOException {
        List<String> stale = new ArrayList<>();
        for (PlantedFaults.Fault fault : PlantedFaults.listed()) {
            if (fault.plant() == null) {
                stale.add(fault.name());
            }
        }
        assertThat(stale).isEmpty();
    }
}
