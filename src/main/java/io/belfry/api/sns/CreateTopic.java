package io.belfry.api.sns;

import static java.util.Objects.requireNonNullElse;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.broker.topic.SnsErrors;
import io.belfry.common.wire.Result;
import io.belfry.model.Arn;
import io.belfry.model.AttributeChanges;
import io.belfry.model.Tags;
import io.vertx.core.Future;
import java.util.LinkedHashMap;
import java.util.Map;

final class CreateTopic implements Action {
    @Override
    public Future<Result> handle(Call call) {
        String name = Sns.required(call.params(), "Name");
        Map<String, String> attributes = new LinkedHashMap<>(call.params().textMap(Sns.ATTRIBUTES));
        Boolean fifo = AttributeChanges.parseFlag(requireNonNullElse(attributes.remove("FifoTopic"), "false"));
        if (fifo == null) {
            throw SnsErrors.invalid("Attributes Reason: FifoTopic: Must be true or false.");
        }
        Sns.checkName(name, fifo);
        if (!fifo && "false".equalsIgnoreCase(attributes.get("ContentBasedDeduplication"))) {
            // Infrastructure tools state this default on standard topics too.
            attributes.remove("ContentBasedDeduplication");
        }
        PutDataProtectionPolicy.refuseUnlessEmpty(call.params().text("DataProtectionPolicy"));
        Tags tags = TopicTags.add(Tags.NONE, TopicTags.read(call.params()));
        Arn arn = call.caller().own("sns", name);
        call.requireToCreate(arn, tags, "SNS:TagResource");
        return call.shards().tell(arn, out -> out.text("TopicArn", arn.toString()), state -> {
            if (state.topics().find(arn) == null) {
                call.links().requireForAttributes(arn, Map.of(), attributes);
            }
            state.topics().create(arn, attributes, tags);
        });
    }
}
