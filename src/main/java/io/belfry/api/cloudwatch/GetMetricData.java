package io.belfry.api.cloudwatch;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.api.Page;
import io.belfry.common.wire.ListField;
import io.belfry.common.wire.Output;
import io.belfry.common.wire.Params;
import io.belfry.common.wire.Result;
import io.belfry.monitoring.metrics.Inputs;
import io.belfry.monitoring.metrics.MetricHistory;
import io.belfry.monitoring.metrics.MetricQuery;
import io.belfry.monitoring.metrics.QuerySet;
import io.belfry.monitoring.metrics.TimeRange;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Each page covers a range of time, which is the same for every query. */
final class GetMetricData implements Action {
    private static final int MAX_QUERIES = 500;
    private static final int MAX_POINTS = 100_800;

    @Override
    public Future<Result> handle(Call call) {
        return call.backend().monitor().withHistory(history -> read(call, history));
    }

    private static Result read(Call call, MetricHistory history) {
        Params params = call.params();
        String account = call.caller().account();
        QuerySet queries = new QuerySet(
                Inputs.atMost(MAX_QUERIES, params.structs(ListField.nested("MetricDataQueries")), "MetricDataQueries")
                        .stream()
                        .map(query -> MetricQuery.read(query, account))
                        .toList(),
                account,
                call.caller().region());
        boolean ascending = CloudWatch.isAscending(params);
        int limit = Math.min(MAX_POINTS, Inputs.upTo(Integer.MAX_VALUE, params, "MaxDatapoints"));
        TimeRange rest =
                resume(call, CloudWatch.timeRange(call, queries.periods().first()), ascending);
        long span = queries.spanOf(MAX_POINTS, rest);
        TimeRange read =
                ascending ? rest.part(rest.from(), rest.from() + span) : rest.part(rest.to() - span, rest.to());
        List<NavigableMap<Long, Double>> points =
                queries.evaluate(read, history.read(queries.requests(read)).iterator());
        TimeRange page = cut(read, points, limit, ascending);
        boolean more = page.from() > rest.from() || page.to() < rest.to();
        List<MetricQuery> returned = queries.returned();
        return out -> {
            out.structs(
                    ListField.nested("MetricDataResults"),
                    IntStream.range(0, returned.size()).boxed().toList(),
                    (result, i) -> {
                        NavigableMap<Long, Double> shown =
                                points.get(i).subMap(page.from(), true, Math.max(page.from(), page.to()), false);
                        write(result, returned.get(i), ascending ? shown : shown.descendingMap(), more);
                    });
            out.text("NextToken", more ? Page.tokenOf(Long.toString(ascending ? page.to() : page.from())) : null);
            out.texts(ListField.nested("Messages"), List.of());
        };
    }

    private static TimeRange resume(Call call, TimeRange whole, boolean ascending) {
        String position = CloudWatch.pageStart(call, "");
        if (position.isEmpty()) {
            return whole;
        }
        if (!position.matches("[0-9]{1,15}")) {
            throw CloudWatch.invalidToken();
        }
        long time = Long.parseLong(position);
        return ascending ? whole.part(time, whole.to()) : whole.part(whole.from(), time);
    }

    /** Shortens the page so that it stays within the limit, but always keeps the points of its first timestamp. */
    private static TimeRange cut(
            TimeRange read, List<NavigableMap<Long, Double>> points, int limit, boolean ascending) {
        NavigableMap<Long, Integer> counts = new TreeMap<>();
        points.forEach(series -> series.keySet().forEach(time -> counts.merge(time, 1, Integer::sum)));
        int total = 0;
        for (Map.Entry<Long, Integer> at : (ascending ? counts : counts.descendingMap()).entrySet()) {
            if (total > 0 && total + at.getValue() > limit) {
                return ascending ? read.part(read.from(), at.getKey()) : read.part(at.getKey() + 1, read.to());
            }
            total += at.getValue();
        }
        return read;
    }

    private static void write(Output out, MetricQuery query, Map<Long, Double> points, boolean more) {
        out.text("Id", query.id());
        out.text("Label", query.shownLabel());
        out.timestamps(ListField.nested("Timestamps"), points.keySet());
        out.decimals(ListField.nested("Values"), points.values());
        out.text("StatusCode", more ? "PartialData" : "Complete");
    }
}
