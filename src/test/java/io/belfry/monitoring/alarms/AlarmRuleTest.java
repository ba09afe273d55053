package io.belfry.monitoring.alarms;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AlarmRuleTest {
    /** Five periods, oldest first, of which the last three are judged: X breaches, 0 does not, - is missing. */
    @ParameterizedTest
    @CsvSource({
        "0-X-X, 3, OK, OK, OK, OK",
        "0----, 3, OK, OK, OK, OK",
        "-----, 3, INSUFFICIENT_DATA, same, ALARM, OK",
        "0XX-X, 3, ALARM, ALARM, ALARM, ALARM",
        "--X--, 3, ALARM, same, ALARM, OK",
        "----X, 3, same, same, ALARM, OK",
        "0-X-X, 2, ALARM, ALARM, ALARM, ALARM",
        "00X0X, 2, ALARM, ALARM, ALARM, ALARM",
        "0-X--, 2, OK, OK, ALARM, OK",
        "----0, 2, OK, OK, ALARM, OK",
        "---X-, 2, ALARM, same, ALARM, OK",
        "XX00X, 2, OK, OK, OK, OK"
    })
    void gapsAreFilledWithOlderPointsAndThenAsAsked(
            String periods, int needed, String missing, String ignore, String breaching, String notBreaching) {
        NavigableMap<Long, Double> points = new TreeMap<>();
        for (int i = 0; i < periods.length(); i++) {
            if (periods.charAt(i) != '-') {
                points.put(i * 60_000L, periods.charAt(i) == 'X' ? 1.0 : 0.0);
            }
        }
        assertThat(Stream.of(MissingData.MISSING, MissingData.IGNORE, MissingData.BREACHING, MissingData.NOT_BREACHING)
                        .map(treatment -> new AlarmRule(ComparisonOperator.ABOVE, 0, 3, needed, treatment)
                                .judge(points, 300_000, 60_000))
                        .map(verdict ->
                                verdict == null ? "same" : verdict.state().name()))
                .containsExactly(missing, ignore, breaching, notBreaching);
    }
}
