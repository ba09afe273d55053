package io.belfry.api.logs;

import io.belfry.api.Call;
import io.belfry.common.wire.Output;
import io.belfry.common.wire.Params;
import io.belfry.model.ApiException;
import io.belfry.model.Arn;
import io.belfry.model.ErrorCode;
import io.belfry.monitoring.logs.LogEvent;
import io.belfry.monitoring.logs.LogGroup;
import io.belfry.monitoring.logs.LogGroups;
import io.vertx.core.Future;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Steps shared by the CloudWatch Logs actions. */
final class Logs {
    /** Every group has this one stream. */
    static final int MAX_EVENTS = 10_000;

    static final int MAX_DESCRIBED = 50;

    private static final Pattern NAME = Pattern.compile("[.\\-_/#A-Za-z0-9]{1,512}");
    private static final Pattern DIGITS = Pattern.compile("[0-9]{1,19}");

    private Logs() {}

    /** Runs the step with the group that the call names. */
    static <T> Future<T> withGroup(Call call, BiFunction<LogGroups, LogGroup, T> step) {
        String name = call.params().text("logGroupName");
        String identifier = call.params().text("logGroupIdentifier");
        if ((name == null) == (identifier == null)) {
            throw invalid("Give either logGroupName or logGroupIdentifier, and not both.");
        }
        Arn arn = identifier == null ? arnOf(call, checkedName("logGroupName", name)) : identified(call, identifier);
        call.permit().require(LogGroup.streamOf(arn));
        return call.shards().askFirst(state -> {
            LogGroups groups = new LogGroups(state.context());
            LogGroup group = groups.find(arn);
            if (group == null) {
                throw ErrorCode.LOGS_RESOURCE_NOT_FOUND.with("The specified log group does not exist.");
            }
            return step.apply(groups, group);
        });
    }

    static Arn arnOf(Call call, String name) {
        return LogGroup.arnOf(call.caller().region(), call.caller().account(), name);
    }

    /** The log group's ARN, from its name or from an ARN in the caller's account and region. */
    static Arn identified(Call call, String identifier) {
        String own = arnOf(call, "").toString();
        if (identifier.startsWith("arn:") && !identifier.startsWith(own)) {
            throw ErrorCode.ACCESS_DENIED.with(
                    "Only log groups whose ARN starts with " + own + " can be read with this key and region.");
        }
        return arnOf(
                call,
                checkedName(
                        "logGroupIdentifier",
                        identifier.startsWith(own) ? identifier.substring(own.length()) : identifier));
    }

    static String checkedName(String parameter, @Nullable String name) {
        if (name == null || !NAME.matcher(name).matches()) {
            throw invalid(parameter + " must have 1 to 512 letters, digits and characters of . - _ / #");
        }
        return name;
    }

    static int limit(Params params, int max) {
        int limit = Objects.requireNonNullElse(params.integer("limit"), max);
        if (limit < 1 || limit > max) {
            throw invalid("limit must be from 1 to " + max + ".");
        }
        return limit;
    }

    static long millis(Params params, String name, long fallback) {
        String text = params.text(name);
        long millis = text == null ? fallback : numberIn(text);
        if (millis < 0) {
            throw invalid(name + " must be a whole number of milliseconds since 1970.");
        }
        return millis;
    }

    /** Reads the position from a token, which is the prefix followed by a number. */
    static long positionIn(String token, String prefix) {
        long position = token.startsWith(prefix) ? numberIn(token.substring(prefix.length())) : -1;
        if (position < 0) {
            throw invalidToken();
        }
        return position;
    }

    static void write(Output out, LogEvent event) {
        out.number("timestamp", event.timestampMillis());
        out.text("message", event.message());
        out.number("ingestionTime", event.ingestedMillis());
    }

    static ApiException invalidToken() {
        return invalid("The specified nextToken is invalid.");
    }

    static ApiException invalid(String message) {
        return ErrorCode.LOGS_INVALID_PARAMETER.with(message);
    }

    /** Negative unless the text is a whole number from zero to the largest long. */
    private static long numberIn(String text) {
        return DIGITS.matcher(text).matches() ? Long.parseUnsignedLong(text) : -1;
    }
}
