package io.belfry.api.sns;

import static java.util.Objects.requireNonNullElse;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.broker.queue.QueueLimits;
import io.belfry.broker.topic.Topic;
import io.belfry.broker.topic.TopicView;
import io.belfry.common.crypto.KeyWrap;
import io.belfry.common.wire.ListField;
import io.belfry.common.wire.Output;
import io.belfry.common.wire.Params;
import io.belfry.common.wire.Result;
import io.belfry.model.Accepted;
import io.belfry.model.Arn;
import io.belfry.model.ErrorCode;
import io.belfry.model.Ids;
import io.vertx.core.Future;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The batch is one step on the shard, so its entries all succeed or the call fails. */
final class PublishBatch implements Action {
    private static final ListField ENTRIES = ListField.nested("PublishBatchRequestEntries");
    private static final ListField SUCCESSFUL = ListField.nested("Successful");
    private static final ListField FAILED = ListField.nested("Failed");
    private static final int MAX_ID_LENGTH = 80;

    @Override
    public Future<Result> handle(Call call) {
        return Publishing.to(call, Sns.arn(call, "TopicArn"), (view, keyWrap) -> publish(call, view, keyWrap));
    }

    private static Future<Result> publish(Call call, TopicView view, @Nullable KeyWrap keyWrap) {
        Arn arn = view.info().arn();
        Map<String, PublishInput> inputs = read(call);
        call.permit().charge(inputs.size() - 1);
        if (inputs.values().stream().mapToInt(PublishInput::size).sum()
                > view.info().settings().messageLimit()) {
            throw ErrorCode.SNS_BATCH_TOO_LONG.with(
                    "The length of all the messages put together is more than the limit.");
        }
        Map<String, PublishInput.Outgoing> messages = new LinkedHashMap<>();
        inputs.forEach((id, input) -> messages.put(id, input.prepareFor(view, keyWrap)));
        return call.shards().ask(arn, state -> {
            Topic topic = state.topics().require(arn);
            Map<String, Accepted> answers = new LinkedHashMap<>();
            messages.forEach((id, message) -> answers.put(id, message.publishTo(topic)));
            return out -> write(out, answers);
        });
    }

    private static Map<String, PublishInput> read(Call call) {
        List<Params> entries = call.params().structs(ENTRIES);
        if (entries.isEmpty()) {
            throw ErrorCode.SNS_EMPTY_BATCH.with("The batch request doesn't contain any entries.");
        }
        if (entries.size() > QueueLimits.MAX_BATCH_ENTRIES) {
            throw ErrorCode.SNS_TOO_MANY_ENTRIES.with("The batch request contains more entries than permissible.");
        }
        Map<String, PublishInput> inputs = new LinkedHashMap<>();
        for (Params entry : entries) {
            String id = requireNonNullElse(entry.text("Id"), "");
            if (!Ids.isName(id, MAX_ID_LENGTH)) {
                String fault = id.length() > MAX_ID_LENGTH ? "is too long: " : "contains an impermissible character: ";
                throw ErrorCode.SNS_INVALID_BATCH_ID.with("The Id of a batch entry in the batch request " + fault + id);
            }
            if (inputs.put(
                            id,
                            new PublishInput(
                                    call, entry, "publishBatchRequestEntries." + (inputs.size() + 1) + ".member."))
                    != null) {
                throw ErrorCode.SNS_BATCH_IDS_NOT_DISTINCT.with(
                        "Two or more batch entries in the request have the same Id.");
            }
        }
        return inputs;
    }

    private static void write(Output out, Map<String, Accepted> answers) {
        out.structs(SUCCESSFUL, answers.entrySet(), (entry, answer) -> {
            entry.text("Id", answer.getKey());
            PublishInput.Outgoing.writeAnswer(entry, answer.getValue());
        });
        out.texts(FAILED, List.of());
    }
}
