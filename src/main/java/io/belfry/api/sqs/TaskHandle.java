package io.belfry.api.sqs;

import io.belfry.api.Page;
import io.belfry.broker.queue.MoveTask;
import io.belfry.model.ApiException;
import io.belfry.model.Arn;
import io.belfry.model.ErrorCode;
import java.util.function.Supplier;

/** Identifies a move task to its caller. It grants no access: a cancellation is authorized against the queue. */
record TaskHandle(long number, String sourceArn) {
    private static final String PREFIX = "task ";

    static TaskHandle parse(String text) {
        Supplier<ApiException> invalid =
                () -> ErrorCode.INVALID_PARAMETER_VALUE.with("Value for parameter TaskHandle is invalid.");
        String[] parts = Page.positionIn(text, PREFIX, invalid).split(" ", 3);
        try {
            if (parts.length == 3) {
                return new TaskHandle(Long.parseLong(parts[1]), parts[2]);
            }
            throw invalid.get();
        } catch (NumberFormatException e) {
            throw invalid.get();
        }
    }

    static String of(Arn source, MoveTask task) {
        return Page.tokenOf(PREFIX + task.number() + ' ' + source);
    }
}
