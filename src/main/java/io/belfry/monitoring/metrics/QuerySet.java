package io.belfry.monitoring.metrics;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Metric queries that may refer to each other, validated and sorted so that each follows those that it uses. */
public final class QuerySet {
    /** An expression of this many characters is about as much work as reading one more metric. */
    private static final int CHARACTERS_PER_SERIES = 32;

    private final List<MetricQuery> queries;
    private final Map<String, Step> steps = new LinkedHashMap<>();

    /** @param period in seconds; 0 for an expression that uses no metric */
    private record Step(
            MetricQuery query,
            @Nullable Expression expression,
            @Nullable Series series,
            int period) {}

    public QuerySet(List<MetricQuery> queries, String account, String region) {
        this.queries = queries;
        Set<String> ids = new HashSet<>();
        Map<MetricQuery, ExpressionParser.Parsed> waiting = new LinkedHashMap<>();
        for (MetricQuery query : queries) {
            if (!ids.add(query.id())) {
                throw Inputs.invalid("The id " + query.id() + " is used twice.");
            }
            MetricStat stat = query.stat();
            if (stat == null) {
                waiting.put(query, ExpressionParser.parse(query.id(), requireNonNull(query.expression())));
            } else {
                steps.put(query.id(), new Step(query, null, stat.resolve(account, region), stat.period()));
            }
        }
        while (!waiting.isEmpty()) {
            if (!waiting.entrySet().removeIf(entry -> tryAddStep(entry.getKey(), entry.getValue(), ids))) {
                throw Inputs.invalid("Error in expression '"
                        + waiting.keySet().iterator().next().id()
                        + "': It depends on expressions that refer to each other in a circle.");
            }
        }
        if (returned().isEmpty()) {
            throw Inputs.invalid("At least one query must return data.");
        }
    }

    public List<MetricQuery> queries() {
        return queries;
    }

    public List<MetricQuery> returned() {
        return queries.stream().filter(MetricQuery::returned).toList();
    }

    /** The different periods in use, in seconds. */
    public NavigableSet<Integer> periods() {
        return steps.values().stream()
                .map(Step::period)
                .filter(period -> period > 0)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** The metrics in use that Belfry has. */
    public List<Series> series() {
        return steps.values().stream()
                .map(Step::series)
                .filter(Objects::nonNull)
                .toList();
    }

    /** How many milliseconds the queries can cover for about as much work as reading this many points. */
    public long spanOf(int points, TimeRange window) {
        double pointsPerMilli = 0;
        for (Step step : steps.values()) {
            int weight = 1 + requireNonNullElse(step.query.expression(), "").length() / CHARACTERS_PER_SERIES;
            pointsPerMilli += (double) weight / window.lengthOf(step.period);
        }
        return Math.max(
                (long) (points / pointsPerMilli), window.lengthOf(periods().first()));
    }

    public List<MetricHistory.Request> requests(TimeRange window) {
        List<MetricHistory.Request> requests = new ArrayList<>();
        for (Step step : steps.values()) {
            if (step.series != null) {
                requests.add(new MetricHistory.Request(step.series, step.period, window));
            }
        }
        return requests;
    }

    /**
     * The points of each query that returns data.
     *
     * @param answers the results of {@link #requests}, in the same order
     */
    public List<NavigableMap<Long, Double>> evaluate(TimeRange window, Iterator<NavigableMap<Long, Tally>> answers) {
        Map<String, MathValue> values = new HashMap<>();
        steps.forEach((id, step) -> {
            if (step.expression != null) {
                values.put(
                        id, step.expression.evaluate(new Expression.Scope(values, () -> starts(window, step.period))));
            } else {
                Map<Long, Tally> tallies = step.series == null ? Map.of() : answers.next();
                Statistic statistic = requireNonNull(step.query.stat()).statistic();
                values.put(
                        id, MathValue.over(tallies.keySet(), time -> statistic.of(requireNonNull(tallies.get(time)))));
            }
        });
        return returned().stream()
                .map(query -> requireNonNull(values.get(query.id())))
                .map(value -> MathValue.over(value.times(), value::at).byTime())
                .toList();
    }

    /** Adds the expression as the next step. Returns false if a query that it uses has not been added yet. */
    private boolean tryAddStep(MetricQuery query, ExpressionParser.Parsed parsed, Set<String> ids) {
        int period = 0;
        for (String reference : parsed.references()) {
            if (!ids.contains(reference)) {
                throw Inputs.invalid(
                        "Error in expression '" + query.id() + "': No query has the id " + reference + ".");
            }
            Step input = steps.get(reference);
            if (input == null) {
                return false;
            }
            period = Math.max(period, input.period);
        }
        if (period == 0 && query.returned()) {
            throw Inputs.invalid(
                    "Error in expression '" + query.id() + "': It uses no metric, so it has no points to return.");
        }
        steps.put(query.id(), new Step(query, parsed.expression(), null, period));
        return true;
    }

    private static List<Long> starts(TimeRange window, int period) {
        long length = window.lengthOf(period);
        return LongStream.iterate(window.first(length), start -> start < window.to(), start -> start + length)
                .boxed()
                .toList();
    }
}
