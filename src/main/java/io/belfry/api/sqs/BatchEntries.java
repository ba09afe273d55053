package io.belfry.api.sqs;

import static java.util.Objects.requireNonNullElse;

import io.belfry.api.Call;
import io.belfry.broker.queue.Queue;
import io.belfry.broker.queue.QueueLimits;
import io.belfry.common.wire.ListField;
import io.belfry.common.wire.Output;
import io.belfry.common.wire.Params;
import io.belfry.common.wire.Result;
import io.belfry.model.ApiException;
import io.belfry.model.Arn;
import io.belfry.model.ErrorCode;
import io.belfry.model.Ids;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/** The part that the three batch actions share: it validates the whole request, and lets each entry fail on its own. */
final class BatchEntries {
    private static final ListField FAILED = ListField.flat("Failed", "BatchResultErrorEntry");

    private final String entryName;
    private final ListField entries;
    private final ListField successful;

    /** What one entry does on the queue's shard. It throws only before it changes anything. */
    @FunctionalInterface
    interface Work {
        Result applyTo(Queue queue);
    }

    private record Success(String id, Result result) {}

    private record Failure(String id, ApiException error) {}

    private record Prepared(String id, Work work) {}

    BatchEntries(String action) {
        entryName = action + "RequestEntry";
        entries = ListField.flat("Entries", entryName);
        successful = ListField.flat("Successful", action + "ResultEntry");
    }

    List<Params> entries(Params params) {
        List<Params> given = params.structs(entries);
        if (given.isEmpty()) {
            throw ErrorCode.SQS_EMPTY_BATCH.with("There should be at least one " + entryName + " in the request.");
        }
        if (given.size() > QueueLimits.MAX_BATCH_ENTRIES) {
            throw ErrorCode.SQS_TOO_MANY_ENTRIES.with(
                    "Maximum number of entries per request are 10. You have sent " + given.size() + ".");
        }
        List<String> ids = new ArrayList<>(given.size());
        for (Params entry : given) {
            String id = idOf(entry);
            if (!Ids.isName(id, QueueLimits.MAX_NAME_LENGTH)) {
                throw ErrorCode.SQS_INVALID_BATCH_ID.with("A batch entry id can only contain alphanumeric characters, "
                        + "hyphens and underscores. It can be at most 80 letters long.");
            }
            if (ids.contains(id)) {
                throw ErrorCode.SQS_BATCH_IDS_NOT_DISTINCT.with("Id " + id + " repeated.");
            }
            ids.add(id);
        }
        return given;
    }

    /** @param prepare checks the entry at an index, on the event loop */
    Future<Result> run(Call call, Arn arn, List<Params> given, IntFunction<Work> prepare) {
        List<Prepared> prepared = new ArrayList<>(given.size());
        List<Failure> failures = new ArrayList<>();
        for (int i = 0; i < given.size(); i++) {
            try {
                prepared.add(new Prepared(idOf(given.get(i)), prepare.apply(i)));
            } catch (ApiException error) {
                failures.add(new Failure(idOf(given.get(i)), error));
            }
        }
        return call.shards().ask(arn, state -> {
            Queue queue = state.queues().require(arn);
            List<Success> successes = new ArrayList<>(prepared.size());
            for (Prepared entry : prepared) {
                try {
                    successes.add(new Success(entry.id, entry.work.applyTo(queue)));
                } catch (ApiException error) {
                    failures.add(new Failure(entry.id, error));
                }
            }
            return out -> write(out, successes, failures);
        });
    }

    private void write(Output out, List<Success> successes, List<Failure> failures) {
        out.structs(successful, successes, (entry, success) -> {
            entry.text("Id", success.id);
            success.result.writeTo(entry);
        });
        out.structs(FAILED, failures, (entry, failure) -> {
            entry.text("Id", failure.id);
            entry.flag("SenderFault", failure.error.code().isSenderFault());
            entry.text("Code", failure.error.code().code());
            entry.text("Message", failure.error.getMessage());
        });
    }

    private static String idOf(Params entry) {
        return requireNonNullElse(entry.text("Id"), "");
    }
}
