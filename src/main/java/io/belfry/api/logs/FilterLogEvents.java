package io.belfry.api.logs;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.common.wire.ListField;
import io.belfry.common.wire.Output;
import io.belfry.common.wire.Params;
import io.belfry.common.wire.Result;
import io.belfry.model.Ids;
import io.belfry.monitoring.logs.LogEvent;
import io.belfry.monitoring.logs.LogGroup;
import io.belfry.monitoring.logs.LogQuery;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;

final class FilterLogEvents implements Action {
    private static final ListField EVENTS = ListField.nested("events");
    private static final ListField STREAM_NAMES = ListField.nested("logStreamNames");
    private static final ListField SEARCHED = ListField.nested("searchedLogStreams");
    private static final String TOKEN = "e/";

    @Override
    public Future<Result> handle(Call call) {
        Params params = call.params();
        Predicate<String> pattern = FilterPattern.parse(Objects.requireNonNullElse(params.text("filterPattern"), ""));
        String token = params.text("nextToken");
        // Unlike in GetLogEvents, the end time is inclusive here.
        long end = Math.min(Logs.millis(params, "endTime", Long.MAX_VALUE), Long.MAX_VALUE - 1) + 1;
        LogQuery query = new LogQuery(
                Logs.millis(params, "startTime", 0),
                selectsTheStream(params) ? end : 0,
                token == null ? 0 : Logs.positionIn(token, TOKEN),
                true);
        int limit = Logs.limit(params, Logs.MAX_EVENTS);
        return Logs.withGroup(call, (groups, group) -> groups.read(group, query))
                .map(slice -> answer(slice.open(call.backend().keyring().sealer()), slice.hasMore(), pattern, limit));
    }

    private static boolean selectsTheStream(Params params) {
        List<String> names = params.texts(STREAM_NAMES);
        String prefix = params.text("logStreamNamePrefix");
        if (prefix != null && !names.isEmpty()) {
            throw Logs.invalid("logStreamNames and logStreamNamePrefix are mutually exclusive.");
        }
        return prefix == null ? names.isEmpty() || names.contains(LogGroup.STREAM) : LogGroup.STREAM.startsWith(prefix);
    }

    /** As on AWS, a page may be empty and still have a token. */
    private static Result answer(List<LogEvent> read, boolean more, Predicate<String> pattern, int limit) {
        List<LogEvent> found = new ArrayList<>();
        int next = 0;
        for (; next < read.size() && found.size() < limit; next++) {
            if (pattern.test(read.get(next).message())) {
                found.add(read.get(next));
            }
        }
        String token = more || next < read.size() ? TOKEN + (read.get(next - 1).position() + 1) : null;
        return out -> {
            out.structs(EVENTS, found, FilterLogEvents::write);
            out.texts(SEARCHED, List.of());
            out.text("nextToken", token);
        };
    }

    private static void write(Output out, LogEvent event) {
        out.text("logStreamName", LogGroup.STREAM);
        Logs.write(out, event);
        out.text("eventId", Ids.sequenceNumber(event.position()));
    }
}
