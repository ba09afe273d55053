package io.belfry.api.cloudwatch;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.api.Page;
import io.belfry.common.wire.ListField;
import io.belfry.common.wire.Params;
import io.belfry.common.wire.Result;
import io.belfry.model.Arn;
import io.belfry.model.ErrorCode;
import io.belfry.monitoring.metrics.Inputs;
import io.belfry.monitoring.metrics.Metric;
import io.belfry.monitoring.metrics.MetricId;
import io.belfry.monitoring.metrics.Namespace;
import io.belfry.monitoring.metrics.Series;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/**
 * Lists the metrics of the queues and topics that have reported lately. One resource's metrics are never split over
 * pages.
 */
final class ListMetrics implements Action {
    /** A page ends at this size, which leaves room for one more resource's metrics within AWS's limit of 500. */
    private static final int FULL_PAGE = 480;

    private static final int MAX_FILTERS = 10;

    @Override
    public Future<Result> handle(Call call) {
        Params params = call.params();
        long since = call.nowMillis() - recency(params).toMillis();
        String from = CloudWatch.pageStart(call, "");
        Predicate<MetricId> wanted = filter(call);
        return call.backend().monitor().withHistory(history -> {
            history.record(call.nowMillis());
            List<MetricId> found = new ArrayList<>();
            List<Arn> beyond = new ArrayList<>();
            for (Namespace namespace : Namespace.values()) {
                String prefix = call.caller().own(namespace.service(), "").toString();
                history.resources(
                        from.compareTo(prefix) > 0 ? from : prefix, prefix + Character.MAX_VALUE, since, resource -> {
                            if (found.size() >= FULL_PAGE) {
                                beyond.add(resource);
                                return false;
                            }
                            Metric.of(resource).stream()
                                    .map(metric -> new Series(resource, metric).id())
                                    .filter(wanted)
                                    .forEach(found::add);
                            return true;
                        });
            }
            return out -> {
                out.structs(ListField.nested("Metrics"), found, (member, metric) -> metric.writeTo(member));
                out.text(
                        "NextToken",
                        beyond.isEmpty() ? null : Page.tokenOf(beyond.get(0).toString()));
            };
        });
    }

    private static Duration recency(Params params) {
        String recently = params.text("RecentlyActive");
        if (recently != null && !recently.equals("PT3H")) {
            throw ErrorCode.INVALID_PARAMETER_VALUE.with("The parameter RecentlyActive must be PT3H.");
        }
        return recently == null ? Duration.ofDays(14) : Duration.ofHours(3);
    }

    private static Predicate<MetricId> filter(Call call) {
        Params params = call.params();
        String namespace = params.text("Namespace");
        String name = params.text("MetricName");
        String owner = params.text("OwningAccount");
        Predicate<MetricId> wanted = metric -> (namespace == null || namespace.equals(metric.namespace()))
                && (name == null || name.equals(metric.name()))
                && (owner == null || owner.equals(call.caller().account()));
        for (Params filter : Inputs.atMost(MAX_FILTERS, params.structs(MetricId.DIMENSIONS), "Dimensions")) {
            String key = Inputs.name(filter, "Name");
            String value = filter.text("Value");
            wanted = wanted.and(metric -> metric.dimensions().stream()
                    .anyMatch(dimension -> dimension.name().equals(key)
                            && (value == null || dimension.value().equals(value))));
        }
        return wanted;
    }
}
