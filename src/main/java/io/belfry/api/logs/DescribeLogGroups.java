package io.belfry.api.logs;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.api.Page;
import io.belfry.common.wire.ListField;
import io.belfry.common.wire.Output;
import io.belfry.common.wire.Params;
import io.belfry.common.wire.Result;
import io.belfry.model.Arn;
import io.belfry.monitoring.logs.LogBudget;
import io.belfry.monitoring.logs.LogGroup;
import io.belfry.monitoring.logs.LogGroups;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;

final class DescribeLogGroups implements Action {
    private static final ListField GROUPS = ListField.nested("logGroups");
    private static final ListField IDENTIFIERS = ListField.nested("logGroupIdentifiers");
    private static final String CLASS = "STANDARD";
    /** How many groups one call looks at. */
    private static final int MAX_SCANNED = 1000;

    @Override
    public Future<Result> handle(Call call) {
        Params params = call.params();
        String namePrefix = params.text("logGroupNamePrefix");
        if (namePrefix != null && params.text("logGroupNamePattern") != null) {
            throw Logs.invalid("logGroupNamePrefix and logGroupNamePattern are mutually exclusive.");
        }
        String prefix = Logs.arnOf(call, namePrefix == null ? "" : Logs.checkedName("logGroupNamePrefix", namePrefix))
                .toString();
        String from = Page.positionIn(params.text("nextToken"), prefix, Logs::invalidToken);
        int limit = Logs.limit(params, Logs.MAX_DESCRIBED);
        Predicate<LogGroup> wanted = selection(call);
        return call.shards()
                .askFirst(state -> new LogGroups(state.context()).list(prefix, from, MAX_SCANNED + 1))
                .map(scanned -> out -> {
                    List<LogGroup> found = new ArrayList<>();
                    int next = 0;
                    for (; next < Math.min(scanned.size(), MAX_SCANNED) && found.size() < limit; next++) {
                        if (wanted.test(scanned.get(next))) {
                            found.add(scanned.get(next));
                        }
                    }
                    out.structs(GROUPS, found, DescribeLogGroups::write);
                    out.text(
                            "nextToken",
                            next < scanned.size()
                                    ? Page.tokenOf(scanned.get(next).arn().toString())
                                    : null);
                });
    }

    private static Predicate<LogGroup> selection(Call call) {
        String part = Objects.requireNonNullElse(call.params().text("logGroupNamePattern"), "");
        boolean ofClass = CLASS.equals(Objects.requireNonNullElse(call.params().text("logGroupClass"), CLASS));
        Set<Arn> named = new HashSet<>();
        call.params().texts(IDENTIFIERS).forEach(identifier -> named.add(Logs.identified(call, identifier)));
        return group -> ofClass && group.name().contains(part) && (named.isEmpty() || named.contains(group.arn()));
    }

    private static void write(Output out, LogGroup group) {
        out.text("logGroupName", group.name());
        out.number("creationTime", group.createdMillis());
        out.number("retentionInDays", LogBudget.RETENTION_DAYS);
        out.number("metricFilterCount", 0);
        out.text("arn", group.arn() + ":*");
        out.number("storedBytes", group.storedBytes());
        out.text("logGroupClass", CLASS);
        out.text("logGroupArn", group.arn().toString());
    }
}
