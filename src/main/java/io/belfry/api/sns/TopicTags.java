package io.belfry.api.sns;

import static java.util.Objects.requireNonNullElse;

import io.belfry.broker.topic.SnsErrors;
import io.belfry.common.wire.ListField;
import io.belfry.common.wire.Params;
import io.belfry.model.ErrorCode;
import io.belfry.model.Tags;
import java.util.LinkedHashMap;
import java.util.Map;

/** Tags as SNS takes them: a list of pairs. */
final class TopicTags {
    static final ListField TAGS = ListField.nested("Tags");

    private TopicTags() {}

    static Map<String, String> read(Params params) {
        Map<String, String> pairs = new LinkedHashMap<>();
        for (Params tag : params.structs(TAGS)) {
            String key = Sns.required(tag, "Key");
            String value = requireNonNullElse(tag.text("Value"), "");
            String fault = Tags.faultIn(key, value);
            if (fault != null) {
                throw SnsErrors.invalid("Tags Reason: " + fault);
            }
            if (pairs.put(key, value) != null) {
                throw SnsErrors.invalid("Duplicated keys are not allowed.");
            }
        }
        return pairs;
    }

    static Tags add(Tags current, Map<String, String> added) {
        Tags tags = current.with(added);
        if (tags.pairs().size() > Tags.MAX_COUNT) {
            throw ErrorCode.TAG_LIMIT_EXCEEDED.with("Could not complete request: tag quota of per resource exceeded");
        }
        return tags;
    }
}
