package io.belfry.api.logs;

import io.belfry.api.Api;
import io.belfry.common.wire.Service;

/** The calls of CloudWatch Logs that read. Only delivery status logging writes. */
public final class LogsApi {
    public static final Api API = Api.of(
            Service.LOGS, new DescribeLogGroups(), new DescribeLogStreams(), new FilterLogEvents(), new GetLogEvents());

    private LogsApi() {}
}
