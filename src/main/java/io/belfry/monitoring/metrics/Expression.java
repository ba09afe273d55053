package io.belfry.monitoring.metrics;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.DoubleBinaryOperator;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Parsed metric math. */
sealed interface Expression {
    /** @param starts the start time of every period that is asked for */
    record Scope(Map<String, MathValue> values, Supplier<List<Long>> starts) {}

    MathValue evaluate(Scope scope);

    record Constant(double number) implements Expression {
        @Override
        public MathValue evaluate(Scope scope) {
            return new MathValue.Scalar(number);
        }
    }

    record Reference(String id) implements Expression {
        @Override
        public MathValue evaluate(Scope scope) {
            return requireNonNull(scope.values.get(id));
        }
    }

    record Binary(Expression left, DoubleBinaryOperator operator, Expression right) implements Expression {
        @Override
        public MathValue evaluate(Scope scope) {
            return MathValue.combine(left.evaluate(scope), right.evaluate(scope), operator);
        }
    }

    /** @param filler null to repeat the latest point */
    record Fill(Expression series, @Nullable Expression filler) implements Expression {
        @Override
        public MathValue evaluate(Scope scope) {
            MathValue value = series.evaluate(scope);
            if (!(value instanceof MathValue.Points points)) {
                return value;
            }
            MathValue other = filler == null ? null : filler.evaluate(scope);
            return MathValue.over(scope.starts.get(), time -> {
                Map.Entry<Long, Double> latest = points.byTime().floorEntry(time);
                if (latest != null && (other == null || latest.getKey() == time)) {
                    return latest.getValue();
                }
                return other == null ? null : other.at(time);
            });
        }
    }

    record If(
            Expression condition, Expression then, @Nullable Expression otherwise) implements Expression {
        @Override
        public MathValue evaluate(Scope scope) {
            MathValue test = condition.evaluate(scope);
            MathValue yes = then.evaluate(scope);
            MathValue no = otherwise == null ? new MathValue.Points(new TreeMap<>()) : otherwise.evaluate(scope);
            if (test instanceof MathValue.Scalar scalar) {
                return scalar.number() != 0 ? yes : no;
            }
            return MathValue.over(
                    test.times(), time -> test.orZero(time) != 0 ? Double.valueOf(yes.orZero(time)) : no.at(time));
        }
    }

    /** Subtracts from each point the one before it. */
    record Diff(Expression series) implements Expression {
        @Override
        public MathValue evaluate(Scope scope) {
            if (!(series.evaluate(scope) instanceof MathValue.Points points)) {
                return new MathValue.Scalar(0);
            }
            return MathValue.over(points.times(), time -> {
                Map.Entry<Long, Double> before = points.byTime().lowerEntry(time);
                return before == null ? null : points.orZero(time) - before.getValue();
            });
        }
    }
}
