package io.belfry.broker.mobile;

import static io.belfry.broker.topic.SnsErrors.invalid;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.model.ApiException;
import io.belfry.model.Arn;
import io.belfry.model.AttributeChanges;
import org.jspecify.annotations.Nullable;

/** Reads the attributes of applications and endpoints, and refuses them in AWS's words. */
final class PushAttributes {
    private PushAttributes() {}

    static ApiException refusal(String reason) {
        return invalid("Attributes Reason: " + reason);
    }

    static ApiException badValue(String name, String reason) {
        return refusal("Invalid value for attribute: " + name + ": " + reason);
    }

    static boolean enabled(AttributeChanges changes, boolean current) {
        return changes.take("Enabled", current, text -> {
            Boolean flag = AttributeChanges.parseFlag(text);
            if (flag == null) {
                throw badValue("Enabled", "must be true or false");
            }
            return flag;
        });
    }

    /** An attribute that empty text removes. */
    static @Nullable String text(AttributeChanges changes, String name, @Nullable String current, int maxBytes) {
        return changes.takeOptional(name, current, text -> {
            if (text.getBytes(UTF_8).length > maxBytes) {
                throw badValue(name, "must be at most " + maxBytes + " bytes long in UTF-8 encoding");
            }
            return text;
        });
    }

    static @Nullable Arn arn(AttributeChanges changes, String name, @Nullable Arn current, String service) {
        return changes.takeOptional(name, current, text -> {
            Arn arn = Arn.tryParse(text);
            if (arn == null || !arn.service().equals(service)) {
                throw badValue(name, "must be an ARN of " + service);
            }
            return arn;
        });
    }

    static void refuseUnknown(AttributeChanges changes) {
        String unknown = changes.unknownName();
        if (unknown != null) {
            throw refusal("Invalid attribute name: " + unknown);
        }
    }
}
