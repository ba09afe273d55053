package io.belfry.policy.filter;

import io.belfry.model.MessageAttribute;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One message as filters see it. Each part is parsed when first needed, and only once. For use by one thread. */
public final class FilterInput {
    private final List<MessageAttribute> attributes;
    private final byte[] utf8Body;
    private @Nullable MessageField attributeFields;
    private @Nullable MessageField bodyFields;
    private boolean bodyRead;

    public FilterInput(List<MessageAttribute> attributes, byte[] utf8Body) {
        this.attributes = attributes;
        this.utf8Body = utf8Body;
    }

    /** Whether a policy has asked for an attribute whose value is not valid for its type. */
    public boolean metInvalidAttribute() {
        if (attributeFields != null) {
            for (MessageField field : attributeFields.children().values()) {
                if (field.wasFoundInvalid()) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Whether a policy has asked for the body, and it is not a JSON object. */
    public boolean metInvalidBody() {
        return bodyRead && bodyFields == null;
    }

    /** Null if no policy of this scope can match: there are no attributes, or the body is not a JSON object. */
    @Nullable
    MessageField fields(FilterScope scope) {
        return scope == FilterScope.MESSAGE_BODY ? bodyFields() : attributeFields();
    }

    private @Nullable MessageField bodyFields() {
        if (!bodyRead) {
            bodyFields = FieldReader.readBody(utf8Body);
            bodyRead = true;
        }
        return bodyFields;
    }

    private @Nullable MessageField attributeFields() {
        if (attributeFields == null && !attributes.isEmpty()) {
            attributeFields = new MessageField();
            for (MessageAttribute attribute : attributes) {
                if (attribute instanceof MessageAttribute.Text text) {
                    attributeFields.childOrNew(text.name()).readWhenAsked(text);
                }
            }
        }
        return attributeFields;
    }
}
