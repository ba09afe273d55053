package io.belfry.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.trial.Kills;
import io.belfry.trial.TrialLedger;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A little of {@link Kills}, and proof that its ledger notices what it is there for. */
class KillsTest {
    private final TrialLedger ledger = new TrialLedger();

    @Test
    void mixedTrafficSurvivesKills(@TempDir Path home) throws Exception {
        assertThat(Kills.run(home, 4, 2, 200).acknowledged()).isPositive();
    }

    @Test
    void theLedgerNoticesALossAndHalfAFanOut() {
        ledger.arrive("a", ledger.attempt("t/x-2"));
        assertThat(ledger.missing(Set.of("t/x-1"), "t", List.of("a", "b")))
                .containsExactlyInAnyOrder("a lacks t/x-1", "b lacks t/x-1", "b lacks t/x-2");
    }

    @Test
    void theLedgerNoticesDamageARepeatAndAWrongOrder() {
        String first = ledger.attempt("t/x-1");
        ledger.arrive("a", first + "!");
        ledger.delete("a", ledger.arrive("a", first));
        ledger.arrive("a", first);
        ledger.arrive("b.fifo", ledger.attempt("t/x-2"));
        assertThat(ledger.faults())
                .containsExactly(
                        "a got what nobody sent: t/x-1",
                        "a got t/x-1 again after its delete was acknowledged",
                        "b.fifo got t/x-2 out of order, after number 0");
    }
}
