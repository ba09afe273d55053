package io.belfry.monitoring.alarms;

import static java.util.Objects.requireNonNullElse;

import io.belfry.common.wire.Output;
import io.belfry.common.wire.Params;
import io.belfry.monitoring.metrics.Inputs;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Decides an alarm's state from its data points. A null component was not given, and is left out of answers. */
record AlarmRule(
        ComparisonOperator comparison,
        double threshold,
        int evaluationPeriods,
        @Nullable Integer datapointsToAlarm,
        MissingData missing) {
    /** How many older periods may stand in for missing ones. */
    static final int SPARE_PERIODS = 2;

    private static final int POINTS_SHOWN = 5;
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("dd/MM/yy HH:mm:ss").withZone(ZoneOffset.UTC);

    record Verdict(AlarmState state, String reason) {}

    static AlarmRule read(Params params) {
        int periods = Inputs.required(params.integer("EvaluationPeriods"), "EvaluationPeriods");
        if (periods < 1) {
            throw Inputs.invalid("The parameter EvaluationPeriods must be at least 1.");
        }
        return new AlarmRule(
                Inputs.choice(ComparisonOperator.values(), params.text("ComparisonOperator"), "ComparisonOperator"),
                Inputs.required(params.decimal("Threshold"), "Threshold"),
                periods,
                params.integer("DatapointsToAlarm") == null ? null : Inputs.upTo(periods, params, "DatapointsToAlarm"),
                Inputs.choice(
                        MissingData.values(),
                        requireNonNullElse(params.text("TreatMissingData"), "missing"),
                        "TreatMissingData"));
    }

    void writeTo(Output out) {
        out.number("EvaluationPeriods", evaluationPeriods);
        if (datapointsToAlarm != null) {
            out.number("DatapointsToAlarm", datapointsToAlarm);
        }
        out.text("ComparisonOperator", comparison.awsName());
        out.decimal("Threshold", threshold);
        out.text("TreatMissingData", missing.awsName());
    }

    /**
     * Returns null if the state is to stay as it is.
     *
     * @param points by the start of their period, spare periods included
     * @param end the end of the newest period
     */
    @Nullable
    Verdict judge(NavigableMap<Long, Double> points, long end, long periodMillis) {
        List<Map.Entry<Long, Double>> real = points.descendingMap().entrySet().stream()
                .limit(evaluationPeriods)
                .toList();
        int needed = requireNonNullElse(datapointsToAlarm, evaluationPeriods);
        int gaps = evaluationPeriods - real.size();
        long breaches = real.stream()
                .filter(point -> comparison.breaches(point.getValue(), threshold))
                .count();
        AlarmState state;
        if (breaches + (missing == MissingData.BREACHING ? gaps : 0) >= needed) {
            state = AlarmState.ALARM;
        } else if (breaches < real.size() || missing == MissingData.BREACHING || missing == MissingData.NOT_BREACHING) {
            state = AlarmState.OK;
        } else if (missing == MissingData.IGNORE) {
            return null;
        } else if (real.isEmpty()) {
            return new Verdict(
                    AlarmState.INSUFFICIENT_DATA, "Insufficient Data: " + gaps + " datapoints were unknown.");
        } else if (real.get(real.size() - 1).getKey() <= end - needed * periodMillis) {
            // All the points that exist are breaches, and the oldest is old enough.
            state = AlarmState.ALARM;
        } else {
            return null;
        }
        return new Verdict(state, reason(real, breaches, needed));
    }

    private String reason(List<Map.Entry<Long, Double>> real, long breaches, int needed) {
        String shown = real.stream()
                .limit(POINTS_SHOWN)
                .map(point -> point.getValue() + " (" + TIME.format(Instant.ofEpochMilli(point.getKey())) + ")")
                .collect(Collectors.joining(", ", "[", real.size() > POINTS_SHOWN ? ", ...]" : "]"));
        int gaps = evaluationPeriods - real.size();
        return "Threshold Crossed: " + breaches + " out of the last " + evaluationPeriods + " datapoints " + shown
                + " were " + comparison.words + " the threshold (" + threshold + ")"
                + (gaps == 0 ? "" : " and " + gaps + " missing datapoints were treated as [" + missing.awsName() + "]")
                + " (minimum " + needed + " datapoints for OK -> ALARM transition).";
    }
}
