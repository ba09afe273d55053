package io.belfry.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.belfry.common.crypto.Sealer;
import org.jspecify.annotations.Nullable;

/**
 * A text that could reveal something of a message, inside a record that is otherwise stored in clear. It is sealed
 * once, however often its record is written, and opened only when it is needed.
 */
public final class SealedText {
    private final @Nullable String text;
    private final byte @Nullable [] sealed;

    private SealedText(@Nullable String text, byte @Nullable [] sealed) {
        this.text = text;
        this.sealed = sealed;
    }

    public static SealedText of(String text, Sealer sealer) {
        return new SealedText(text, text.isEmpty() ? null : sealer.seal(text.getBytes(UTF_8)));
    }

    public static @Nullable SealedText ofNullable(@Nullable String text, Sealer sealer) {
        return text == null ? null : of(text, sealer);
    }

    /** For a text that gives nothing away, such as a message's id. It is stored as it is. */
    public static SealedText inClear(String text) {
        return new SealedText(text, null);
    }

    static SealedText stored(byte[] sealed) {
        return new SealedText(null, sealed);
    }

    public static @Nullable String openNullable(@Nullable SealedText text, Sealer sealer) {
        return text == null ? null : text.open(sealer);
    }

    public String open(Sealer sealer) {
        return text == null ? new String(sealer.open(requireNonNull(sealed)), UTF_8) : text;
    }

    /** What is stored in clear, which is nothing if the text is sealed. */
    public String clearPart() {
        return sealed == null ? requireNonNull(text) : "";
    }

    byte @Nullable [] sealed() {
        return sealed;
    }
}
