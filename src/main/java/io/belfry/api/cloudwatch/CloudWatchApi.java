package io.belfry.api.cloudwatch;

import io.belfry.api.Api;
import io.belfry.common.wire.Service;

/** Amazon CloudWatch: the metrics of SNS and SQS, and alarms on them. */
public final class CloudWatchApi {
    public static final Api API = Api.of(
            Service.CLOUDWATCH,
            new DeleteAlarms(),
            new DescribeAlarmHistory(),
            new DescribeAlarms(),
            new DescribeAlarmsForMetric(),
            new DisableAlarmActions(),
            new EnableAlarmActions(),
            new GetMetricData(),
            new GetMetricStatistics(),
            new ListMetrics(),
            new ListTagsForResource(),
            new PutMetricAlarm(),
            new SetAlarmState(),
            new TagResource(),
            new UntagResource());

    private CloudWatchApi() {}
}
