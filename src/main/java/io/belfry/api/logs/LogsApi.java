package io.belfry.api.logs;

import io.belfry.api.Api;
import io.belfry.common.wire.Service;

/** The CloudWatch Logs actions that read. None writes, because the only logs are those of delivery status. */
public final class LogsApi {
    public static final Api API = Api.of(
            Service.LOGS, new DescribeLogGroups(), new DescribeLogStreams(), new FilterLogEvents(), new GetLogEvents());

    private LogsApi() {}
}
