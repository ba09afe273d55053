package io.belfry.monitoring.metrics;

import static java.util.Objects.requireNonNullElse;

import io.belfry.common.wire.Output;
import io.belfry.common.wire.Params;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * AWS's MetricDataQuery: a statistic or an expression.
 *
 * @param period of an expression, in seconds
 */
public record MetricQuery(
        String id,
        @Nullable MetricStat stat,
        @Nullable String expression,
        @Nullable String label,
        boolean returned,
        @Nullable Integer period) {
    private static final Pattern ID = Pattern.compile("[a-z][a-zA-Z0-9_]*");
    private static final int MAX_TEXT_LENGTH = 2048;

    public static MetricQuery read(Params params, String account) {
        String id = Inputs.name(params, "Id");
        if (!ID.matcher(id).matches()) {
            throw Inputs.invalid("The id " + id
                    + " must start with a lower-case letter, and have only letters, digits and underscores.");
        }
        Params stat = params.struct("MetricStat");
        String expression = Inputs.text(params, "Expression", MAX_TEXT_LENGTH);
        if ((stat == null) == (expression == null)) {
            throw Inputs.invalid("The query " + id + " must have exactly one of MetricStat and Expression.");
        }
        if (!account.equals(requireNonNullElse(params.text("AccountId"), account))) {
            throw Inputs.invalid(
                    "The query " + id + " names another account. Belfry does not share metrics between accounts.");
        }
        return new MetricQuery(
                id,
                stat == null ? null : MetricStat.read(stat),
                expression,
                Inputs.text(params, "Label", MAX_TEXT_LENGTH),
                requireNonNullElse(params.flag("ReturnData"), true),
                params.integer("Period") == null ? null : Inputs.period(params));
    }

    public void writeTo(Output out) {
        out.text("Id", id);
        if (stat != null) {
            out.struct("MetricStat", stat::writeTo);
        }
        out.text("Expression", expression);
        out.text("Label", label);
        out.flag("ReturnData", returned);
        if (period != null) {
            out.number("Period", period);
        }
    }

    public String shownLabel() {
        return requireNonNullElse(label, stat == null ? id : stat.metric().name());
    }
}
