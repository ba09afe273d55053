package io.belfry.monitoring.alarms;

import io.belfry.common.wire.ListField;
import io.belfry.model.StoredEnum;
import io.belfry.monitoring.metrics.AwsNamed;

public enum AlarmState implements AwsNamed, StoredEnum {
    OK(0, "OKActions"),
    ALARM(1, "AlarmActions"),
    INSUFFICIENT_DATA(2, "InsufficientDataActions");

    private final int code;
    private final String actionsName;

    AlarmState(int code, String actionsName) {
        this.code = code;
        this.actionsName = actionsName;
    }

    @Override
    public int code() {
        return code;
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
