package io.belfry.model;

import static java.nio.charset.StandardCharsets.UTF_8;

/** A typed value beside a message's body. The type is String, Number or Binary, with an optional dotted label. */
public sealed interface MessageAttribute {
    String name();

    String dataType();

    /** The value as it is digested and stored. */
    byte[] bytes();

    default boolean isNumber() {
        return dataType().startsWith("Number");
    }

    /** What the attribute adds to its message's size. */
    default int size() {
        return name().getBytes(UTF_8).length + dataType().getBytes(UTF_8).length + bytes().length;
    }

    record Text(String name, String dataType, String value) implements MessageAttribute {
        @Override
        public byte[] bytes() {
            return value.getBytes(UTF_8);
        }
    }

    record Binary(String name, String dataType, byte[] bytes) implements MessageAttribute {}
}
