package io.belfry.api.logs;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.common.wire.ListField;
import io.belfry.common.wire.Output;
import io.belfry.common.wire.Params;
import io.belfry.common.wire.Result;
import io.belfry.monitoring.logs.LogGroup;
import io.belfry.monitoring.logs.LogGroups;
import io.vertx.core.Future;
import java.util.List;

final class DescribeLogStreams implements Action {
    private static final ListField STREAMS = ListField.nested("logStreams");

    @Override
    public Future<Result> handle(Call call) {
        Params params = call.params();
        String prefix = params.text("logStreamNamePrefix");
        String order = params.text("orderBy");
        if (order != null && !order.equals("LogStreamName") && !(order.equals("LastEventTime") && prefix == null)) {
            throw Logs.invalid("orderBy must be LogStreamName, or LastEventTime without a logStreamNamePrefix.");
        }
        // One stream always fits a page, so no token has been given out.
        if (params.text("nextToken") != null) {
            throw Logs.invalidToken();
        }
        Logs.limit(params, Logs.MAX_DESCRIBED);
        return Logs.withGroup(call, (groups, group) -> {
            List<LogGroups.Span> spans =
                    prefix == null || LogGroup.STREAM.startsWith(prefix) ? List.of(groups.spanOf(group)) : List.of();
            return out -> out.structs(STREAMS, spans, (stream, span) -> write(stream, group, span));
        });
    }

    private static void write(Output out, LogGroup group, LogGroups.Span span) {
        out.text("logStreamName", LogGroup.STREAM);
        out.number("creationTime", group.createdMillis());
        out.number("firstEventTimestamp", span.firstMillis());
        out.number("lastEventTimestamp", span.lastMillis());
        out.number("lastIngestionTime", span.lastIngestedMillis());
        out.text("arn", LogGroup.streamOf(group.arn()).toString());
        out.number("storedBytes", group.storedBytes());
    }
}
