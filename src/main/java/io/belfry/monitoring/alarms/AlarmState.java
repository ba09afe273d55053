package io.belfry.monitoring.alarms;

import io.belfry.common.wire.ListField;
import io.belfry.monitoring.metrics.AwsNamed;

/** The order is stored. */
public enum AlarmState implements AwsNamed {
    OK("OKActions"),
    ALARM("AlarmActions"),
    INSUFFICIENT_DATA("InsufficientDataActions");

    private final String actionsName;

    AlarmState(String actionsName) {
        this.actionsName = actionsName;
    }

    @Override
    public String awsName() {
        return name();
    }

    /** The list of what is to be done on entering this state. */
    ListField actions() {
        return ListField.nested(actionsName);
    }
}
