package io.belfry.broker.topic;

import io.belfry.model.ApiException;
import io.belfry.model.ErrorCode;
import io.belfry.model.InvalidDocumentException;
import java.util.function.Supplier;

/** The errors of SNS, worded as AWS words them. */
public final class SnsErrors {
    private SnsErrors() {}

    public static ApiException invalid(String what) {
        return ErrorCode.INVALID_PARAMETER.with("Invalid parameter: " + what);
    }

    public static ApiException noSuchTopic() {
        return ErrorCode.NOT_FOUND.with("Topic does not exist");
    }

    public static ApiException noSuchSubscription() {
        return ErrorCode.NOT_FOUND.with("Subscription does not exist");
    }

    /** For a call that sets one attribute. */
    public static <T> T readingAttribute(Supplier<T> reader) {
        return reading("", reader);
    }

    /** For a call that takes a map of attributes. */
    public static <T> T readingAttributes(Supplier<T> reader) {
        return reading("Attributes Reason: ", reader);
    }

    public static <T> T reading(String blame, Supplier<T> reader) {
        try {
            return reader.get();
        } catch (InvalidDocumentException e) {
            throw invalid(blame + e.getMessage());
        }
    }
}
