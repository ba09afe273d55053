package io.belfry.delivery.provider;

import io.belfry.model.Content;
import io.belfry.model.InvalidDocumentException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the reserved message attributes that set options of an SMS or a push. */
public final class ReservedAttributes {
    private ReservedAttributes() {}

    /** @throws InvalidDocumentException unless the attribute is absent or has this syntax */
    public static @Nullable String read(Content message, String name, Pattern syntax, String expected) {
        String value = message.textAttribute(name);
        if (value != null && !syntax.matcher(value).matches()) {
            throw new InvalidDocumentException("the attribute " + name + " must be " + expected);
        }
        return value;
    }
}
