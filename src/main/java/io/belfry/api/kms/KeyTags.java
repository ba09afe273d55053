package io.belfry.api.kms;

import static java.util.Objects.requireNonNullElse;

import io.belfry.common.wire.ListField;
import io.belfry.common.wire.Params;
import io.belfry.model.ErrorCode;
import io.belfry.model.Tags;
import java.util.LinkedHashMap;
import java.util.Map;

/** Reads and limits a KMS key's tags, with the parameter names and errors of KMS. */
final class KeyTags {
    static final ListField TAGS = ListField.nested("Tags");
    static final ListField NAMES = ListField.nested("TagKeys");

    private KeyTags() {}

    static Map<String, String> read(Params params) {
        Map<String, String> tags = new LinkedHashMap<>();
        for (Params tag : params.structs(TAGS)) {
            String key = Kms.required(tag, "TagKey");
            String value = requireNonNullElse(tag.text("TagValue"), "");
            String fault = tags.put(key, value) == null ? Tags.faultIn(key, value) : "Duplicate tag keys";
            if (fault != null) {
                throw ErrorCode.KMS_TAG.with(fault);
            }
        }
        return tags;
    }

    static Tags add(Tags current, Map<String, String> added) {
        Tags tags = current.with(added);
        if (tags.pairs().size() > Tags.MAX_COUNT) {
            throw ErrorCode.KMS_TAG.with("Too many tags. A key can have " + Tags.MAX_COUNT + ".");
        }
        return tags;
    }
}
