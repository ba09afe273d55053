package io.belfry.monitoring.metrics;

import static java.util.Objects.requireNonNullElse;

import java.util.Collection;
import java.util.HashSet;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.DoubleBinaryOperator;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** What metric math works on: a number, or numbers by time. */
sealed interface MathValue {
    @Nullable
    Double at(long time);

    Set<Long> times();

    record Scalar(double number) implements MathValue {
        @Override
        public Double at(long time) {
            return number;
        }

        @Override
        public Set<Long> times() {
            return Set.of();
        }
    }

    record Points(NavigableMap<Long, Double> byTime) implements MathValue {
        @Override
        public @Nullable Double at(long time) {
            return byTime.get(time);
        }

        @Override
        public Set<Long> times() {
            return byTime.keySet();
        }
    }

    default double orZero(long time) {
        return requireNonNullElse(at(time), 0.0);
    }

    /** As on AWS, a point that one side lacks counts as zero, and a division by zero gives no point. */
    static MathValue combine(MathValue left, MathValue right, DoubleBinaryOperator operator) {
        if (left instanceof Scalar a && right instanceof Scalar b) {
            return new Scalar(operator.applyAsDouble(a.number, b.number));
        }
        Set<Long> times = new HashSet<>(left.times());
        times.addAll(right.times());
        return over(times, time -> operator.applyAsDouble(left.orZero(time), right.orZero(time)));
    }

    /** Leaves out the times at which the function has no finite value. */
    static Points over(Collection<Long> times, LongFunction<@Nullable Double> function) {
        NavigableMap<Long, Double> points = new TreeMap<>();
        for (long time : times) {
            Double value = function.apply(time);
            if (value != null && Double.isFinite(value)) {
                points.put(time, value);
            }
        }
        return new Points(points);
    }
}
