package io.belfry.api.logs;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.common.wire.ListField;
import io.belfry.common.wire.Params;
import io.belfry.common.wire.Result;
import io.belfry.model.ErrorCode;
import io.belfry.monitoring.logs.LogEvent;
import io.belfry.monitoring.logs.LogGroup;
import io.belfry.monitoring.logs.LogQuery;
import io.vertx.core.Future;
import java.util.List;

final class GetLogEvents implements Action {
    private static final ListField EVENTS = ListField.nested("events");
    private static final String FORWARD = "f/";
    private static final String BACKWARD = "b/";

    @Override
    public Future<Result> handle(Call call) {
        Params params = call.params();
        String stream = params.text("logStreamName");
        if (stream == null) {
            throw Logs.invalid("logStreamName is required.");
        }
        String token = params.text("nextToken");
        boolean forward = token == null ? Boolean.TRUE.equals(params.flag("startFromHead")) : token.startsWith(FORWARD);
        long given = token == null ? 0 : Logs.positionIn(token, forward ? FORWARD : BACKWARD);
        LogQuery query = new LogQuery(
                Logs.millis(params, "startTime", 0),
                Logs.millis(params, "endTime", Long.MAX_VALUE),
                token == null && !forward ? Long.MAX_VALUE : given,
                forward);
        int limit = Logs.limit(params, Logs.MAX_EVENTS);
        return Logs.withGroup(call, (groups, group) -> {
                    if (!stream.equals(LogGroup.STREAM)) {
                        throw ErrorCode.LOGS_RESOURCE_NOT_FOUND.with("The specified log stream does not exist.");
                    }
                    return groups.read(group, query);
                })
                .map(slice -> {
                    List<LogEvent> read = slice.open(call.backend().keyring().sealer());
                    int count = Math.min(limit, read.size());
                    return answer(
                            forward ? read.subList(0, count) : read.subList(read.size() - count, read.size()), given);
                });
    }

    /** An empty page returns the token that the caller gave, which is how callers recognize the end. */
    private static Result answer(List<LogEvent> events, long given) {
        return out -> {
            out.structs(EVENTS, events, Logs::write);
            out.text(
                    "nextForwardToken",
                    FORWARD
                            + (events.isEmpty()
                                    ? given
                                    : events.get(events.size() - 1).position() + 1));
            out.text(
                    "nextBackwardToken",
                    BACKWARD + (events.isEmpty() ? given : events.get(0).position()));
        };
    }
}
