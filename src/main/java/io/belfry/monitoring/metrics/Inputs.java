package io.belfry.monitoring.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.belfry.common.wire.Params;
import io.belfry.model.ApiException;
import io.belfry.model.ErrorCode;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks on CloudWatch's parameters. */
public final class Inputs {
    public static final int MAX_NAME_LENGTH = 255;

    private Inputs() {}

    public static ApiException invalid(String reason) {
        return ErrorCode.VALIDATION_ERROR.with(reason);
    }

    public static <T> T required(@Nullable T value, String name) {
        if (value == null) {
            throw ErrorCode.MISSING_PARAMETER.with("The parameter " + name + " is required.");
        }
        return value;
    }

    /** A required text of 1 to 255 characters, none of them a control character. */
    public static String name(Params params, String name) {
        String value = required(text(params, name, MAX_NAME_LENGTH), name);
        if (value.isBlank() || value.chars().anyMatch(Character::isISOControl)) {
            throw invalid("The parameter " + name + " must not be blank or have control characters.");
        }
        return value;
    }

    public static @Nullable String text(Params params, String name, int maxLength) {
        String value = params.text(name);
        if (value != null && value.codePointCount(0, value.length()) > maxLength) {
            throw invalid("The parameter " + name + " must have at most " + maxLength + " characters.");
        }
        if (value != null && !UTF_8.newEncoder().canEncode(value)) {
            throw invalid("The parameter " + name + " has half of a surrogate pair.");
        }
        return value;
    }

    public static <T> List<T> atMost(int size, List<T> values, String name) {
        if (values.size() > size) {
            throw invalid("The parameter " + name + " must have at most " + size + " members.");
        }
        return values;
    }

    /** A number from 1 to the limit, which is also the default. */
    public static int upTo(int limit, Params params, String name) {
        int value = requireNonNullElse(params.integer(name), limit);
        if (value < 1 || value > limit) {
            throw invalid("The parameter " + name + " must be from 1 to " + limit + ".");
        }
        return value;
    }

    public static <C extends AwsNamed> C choice(C[] choices, @Nullable String value, String name) {
        String given = required(value, name);
        for (C choice : choices) {
            if (choice.awsName().equals(given)) {
                return choice;
            }
        }
        throw ErrorCode.INVALID_PARAMETER_VALUE.with("The parameter " + name + " must be one of "
                + Arrays.stream(choices).map(AwsNamed::awsName).toList() + ". Belfry supports no other.");
    }

    /** In seconds. */
    public static int period(Params params) {
        int seconds = required(params.integer("Period"), "Period");
        if (seconds < 1 || (seconds % 60 != 0 && !List.of(1, 5, 10, 20, 30).contains(seconds))) {
            throw ErrorCode.INVALID_PARAMETER_VALUE.with(
                    "The parameter Period must be 1, 5, 10, 20, 30 or a multiple of 60.");
        }
        return seconds;
    }
}
