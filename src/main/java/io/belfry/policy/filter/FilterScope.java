package io.belfry.policy.filter;

import org.jspecify.annotations.Nullable;

/** The part of a message that a filter policy looks at. */
public enum FilterScope {
    MESSAGE_ATTRIBUTES("MessageAttributes"),
    MESSAGE_BODY("MessageBody");

    private final String awsName;

    FilterScope(String awsName) {
        this.awsName = awsName;
    }

    public String awsName() {
        return awsName;
    }

    public static @Nullable FilterScope named(String awsName) {
        for (FilterScope scope : values()) {
            if (scope.awsName.equals(awsName)) {
                return scope;
            }
        }
        return null;
    }
}
