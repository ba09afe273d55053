package io.belfry.monitoring.prometheus;

import io.belfry.common.meter.RequestMeter;
import java.math.BigDecimal;
import java.util.StringJoiner;

/** Writes Prometheus's text format. A family's samples must directly follow its declaration. */
final class Exposition {
    private static final String PREFIX = "belfry_";

    private final StringBuilder text = new StringBuilder();

    /** Formats labels from arguments that alternate between a name and its value. */
    static String labels(String... pairs) {
        StringJoiner all = new StringJoiner(",");
        for (int i = 0; i < pairs.length; i += 2) {
            String escaped =
                    pairs[i + 1].replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n");
            all.add(pairs[i] + "=\"" + escaped + '"');
        }
        return all.toString();
    }

    void declare(Family family) {
        declare(family, family.isCounter() ? "counter" : "gauge");
    }

    void declareHistogram(Family family) {
        declare(family, "histogram");
    }

    void sample(Family family, String labels, long value) {
        line(family.name(), labels, family.isTime() ? seconds(value) : Long.toString(value));
    }

    void histogram(Family family, String labels, RequestMeter.Latency latency) {
        String bucket = family.name() + "_bucket";
        latency.atMost()
                .forEach((bound, count) -> line(bucket, labels + ',' + labels("le", seconds(bound)), count.toString()));
        line(bucket, labels + ',' + labels("le", "+Inf"), Long.toString(latency.count()));
        line(family.name() + "_sum", labels, seconds(latency.totalMillis()));
        line(family.name() + "_count", labels, Long.toString(latency.count()));
    }

    /** A family with one sample and no labels. */
    void single(String name, String help, long value) {
        Family family = new Family(name, help);
        declare(family);
        sample(family, "", value);
    }

    @Override
    public String toString() {
        return text.toString();
    }

    private void declare(Family family, String type) {
        text.append("# HELP " + PREFIX + family.name() + ' ' + family.help() + '\n');
        text.append("# TYPE " + PREFIX + family.name() + ' ' + type + '\n');
    }

    private void line(String name, String labels, String value) {
        text.append(PREFIX).append(name);
        if (!labels.isEmpty()) {
            text.append('{').append(labels).append('}');
        }
        text.append(' ').append(value).append('\n');
    }

    private static String seconds(long millis) {
        return BigDecimal.valueOf(millis, 3).stripTrailingZeros().toPlainString();
    }
}
