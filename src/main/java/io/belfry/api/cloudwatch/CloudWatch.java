package io.belfry.api.cloudwatch;

import static java.util.Objects.requireNonNullElse;

import io.belfry.api.Access;
import io.belfry.api.Call;
import io.belfry.api.Page;
import io.belfry.api.PolicyResource;
import io.belfry.common.wire.ListField;
import io.belfry.common.wire.Params;
import io.belfry.common.wire.Result;
import io.belfry.model.ApiException;
import io.belfry.model.Arn;
import io.belfry.model.ErrorCode;
import io.belfry.model.Tags;
import io.belfry.monitoring.alarms.Alarm;
import io.belfry.monitoring.alarms.AlarmDefinition;
import io.belfry.monitoring.alarms.AlarmState;
import io.belfry.monitoring.alarms.Alarms;
import io.belfry.monitoring.metrics.Inputs;
import io.belfry.monitoring.metrics.TimeRange;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** What CloudWatch's actions share. */
final class CloudWatch {
    static final ListField ALARM_NAMES = ListField.nested("AlarmNames");
    static final ListField METRIC_ALARMS = ListField.nested("MetricAlarms");
    static final ListField TAGS = ListField.nested("Tags");
    static final int MAX_RECORDS = 100;

    private static final ListField ALARM_TYPES = ListField.nested("AlarmTypes");

    private CloudWatch() {}

    static Arn alarm(Call call, String name) {
        return Alarm.arnOf(call.caller().account(), call.caller().region(), name);
    }

    /**
     * Throws unless the caller may perform this action on the alarm. The check has no tags, which only the alarm's
     * shard knows.
     */
    static Arn authorized(Call call, Arn alarm) {
        call.permit().require(call.permit().action(), Access.Reach.OWNER, new PolicyResource(alarm, null, null));
        return alarm;
    }

    static List<Arn> namedAlarms(Call call) {
        return Inputs.atMost(MAX_RECORDS, call.params().texts(ALARM_NAMES), "AlarmNames").stream()
                .map(name -> authorized(call, alarm(call, name)))
                .toList();
    }

    static Future<Result> change(Call call, Result answer, Consumer<Alarms> change) {
        return call.backend().monitor().withAlarms(alarms -> {
            // The change may first check an alarm, which nobody else must change in between.
            synchronized (alarms) {
                change.accept(alarms);
            }
            return answer;
        });
    }

    /**
     * Refuses a caller who may not have the alarm publish to its topics.
     *
     * @param linked a definition whose actions are in force already, and so are not checked again; or null
     */
    static void requireActions(Call call, AlarmDefinition alarm, @Nullable AlarmDefinition linked) {
        for (AlarmState state : AlarmState.values()) {
            for (Arn topic : alarm.topicsFor(state)) {
                if (linked == null || !linked.topicsFor(state).contains(topic)) {
                    call.links().requireForAlarm(alarm.arn(), topic);
                }
            }
        }
    }

    /** False if a listing asks only for kinds of alarm that Belfry does not have, such as composite alarms. */
    static boolean wantsMetricAlarms(Params params) {
        List<String> types = params.texts(ALARM_TYPES);
        return types.isEmpty() || types.contains("MetricAlarm");
    }

    static boolean isAscending(Params params) {
        String order = requireNonNullElse(params.text("ScanBy"), "TimestampDescending");
        if (!order.equals("TimestampAscending") && !order.equals("TimestampDescending")) {
            throw Inputs.invalid("The parameter ScanBy must be TimestampAscending or TimestampDescending.");
        }
        return order.equals("TimestampAscending");
    }

    /** From {@code StartTime} to {@code EndTime}. */
    static TimeRange timeRange(Call call, int shortestPeriod) {
        long start = Inputs.required(call.params().timestamp("StartTime"), "StartTime");
        long end = Inputs.required(call.params().timestamp("EndTime"), "EndTime");
        if (start >= end) {
            throw ErrorCode.INVALID_PARAMETER_VALUE.with(
                    "The parameter StartTime must be less than the parameter EndTime.");
        }
        return TimeRange.asked(start, end, shortestPeriod, call.nowMillis());
    }

    /**
     * The position in {@code NextToken}, which must start with the prefix. Without a token, it is the prefix itself.
     */
    static String pageStart(Call call, String prefix) {
        return Page.positionIn(call.params().text("NextToken"), prefix, CloudWatch::invalidToken);
    }

    static ApiException invalidToken() {
        return ErrorCode.INVALID_NEXT_TOKEN.with("The NextToken is not one that this call gave.");
    }

    /** The caller's own alarm in {@code ResourceARN}. */
    static Arn resource(Call call) {
        Arn arn = Arn.tryParse(Inputs.required(call.params().text("ResourceARN"), "ResourceARN"));
        if (arn == null) {
            throw ErrorCode.INVALID_PARAMETER_VALUE.with("The parameter ResourceARN is not an ARN.");
        }
        if (!arn.sharesAccountAndRegionWith(alarm(call, ""))) {
            throw noSuchResource();
        }
        return authorized(call, arn);
    }

    static ApiException noSuchResource() {
        return ErrorCode.CLOUDWATCH_RESOURCE_NOT_FOUND.with("No alarm of this account and region has that ARN.");
    }

    static Future<Result> retag(Call call, UnaryOperator<Tags> change) {
        Arn arn = resource(call);
        return change(call, Result.EMPTY, alarms -> {
            if (!alarms.retag(arn, change)) {
                throw noSuchResource();
            }
        });
    }

    static Tags withGivenTags(Tags current, Params params) {
        Map<String, String> added = new HashMap<>();
        for (Params tag : params.structs(TAGS)) {
            String key = Inputs.required(tag.text("Key"), "Key");
            String value = requireNonNullElse(tag.text("Value"), "");
            String fault = Tags.faultIn(key, value);
            if (fault != null) {
                throw ErrorCode.INVALID_PARAMETER_VALUE.with(fault);
            }
            added.put(key, value);
        }
        Tags tags = current.with(added);
        if (tags.pairs().size() > Tags.MAX_COUNT) {
            throw ErrorCode.INVALID_PARAMETER_VALUE.with("An alarm can have at most " + Tags.MAX_COUNT + " tags.");
        }
        return tags;
    }
}
