package io.belfry.monitoring.metrics;

import io.belfry.common.wire.ListField;
import io.belfry.common.wire.Output;
import io.belfry.common.wire.Params;
import io.belfry.model.Arn;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A metric as a caller names it, whether or not Belfry has it. */
public record MetricId(String namespace, String name, List<Dimension> dimensions) {
    public static final ListField DIMENSIONS = ListField.nested("Dimensions");
    private static final int MAX_DIMENSIONS = 30;
    private static final int MAX_VALUE_LENGTH = 1024;

    public record Dimension(String name, String value) {}

    public static MetricId read(Params params) {
        List<Dimension> dimensions = Inputs.atMost(MAX_DIMENSIONS, params.structs(DIMENSIONS), "Dimensions").stream()
                .map(pair -> new Dimension(
                        Inputs.name(pair, "Name"),
                        Inputs.required(Inputs.text(pair, "Value", MAX_VALUE_LENGTH), "Value")))
                .sorted(Comparator.comparing(Dimension::name))
                .toList();
        return new MetricId(Inputs.name(params, "Namespace"), Inputs.name(params, "MetricName"), dimensions);
    }

    public void writeTo(Output out) {
        out.text("Namespace", namespace);
        out.text("MetricName", name);
        out.structs(DIMENSIONS, dimensions, (pair, dimension) -> {
            pair.text("Name", dimension.name);
            pair.text("Value", dimension.value);
        });
    }

    /** Finds the series in an account and region, or returns null if Belfry has no such metric. */
    public @Nullable Series resolve(String account, String region) {
        for (Namespace known : Namespace.values()) {
            String resourceName = known.awsName().equals(namespace) ? known.resourceOf(dimensions) : null;
            if (resourceName != null) {
                Arn resource = Arn.of(known.service(), region, account, resourceName);
                for (Metric metric : Metric.of(resource)) {
                    if (metric.awsName().equals(name) && resource.resource().indexOf('\0') < 0) {
                        return new Series(resource, metric);
                    }
                }
            }
        }
        return null;
    }
}
