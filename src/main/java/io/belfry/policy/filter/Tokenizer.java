package io.belfry.policy.filter;

import io.belfry.common.net.AddressRange;
import io.belfry.common.net.IpLiterals;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reduces a value to a token for the index. All the values that a rule accepts give one or two tokens. */
sealed interface Tokenizer {
    /** Null if no rule that uses this tokenizer accepts the value. */
    @Nullable
    JsonScalar token(JsonScalar value);

    record Presence() implements Tokenizer {
        @Override
        public JsonScalar token(JsonScalar value) {
            return JsonScalar.Literal.TRUE;
        }
    }

    record Whole() implements Tokenizer {
        static final Whole INSTANCE = new Whole();

        @Override
        public JsonScalar token(JsonScalar value) {
            return value;
        }
    }

    record Slice(Anchor anchor, int length, boolean ignoreCase) implements Tokenizer {
        /** An enum's own hash differs between processes, and would change the order of deliveries under one seed. */
        @Override
        public int hashCode() {
            return Objects.hash(anchor.name(), length, ignoreCase);
        }

        @Override
        public @Nullable JsonScalar token(JsonScalar value) {
            if (!(value instanceof JsonScalar.Text text)) {
                return null;
            }
            int start = anchor.start(text.text(), length);
            return start < 0 ? null : tokenOf(text.text().substring(start, start + length));
        }

        JsonScalar tokenOf(String slice) {
            if (!ignoreCase) {
                return new JsonScalar.Text(slice);
            }
            char[] folded = slice.toCharArray();
            for (int i = 0; i < folded.length; i++) {
                // A surrogate has no case of its own, so all surrogates are treated as equal.
                folded[i] = Character.isSurrogate(folded[i])
                        ? '?'
                        : Character.toLowerCase(Character.toUpperCase(folded[i]));
            }
            return new JsonScalar.Text(new String(folded));
        }
    }

    /** Cuts the number line into bands of one width. */
    record Band(double width) implements Tokenizer {
        @Override
        public @Nullable JsonScalar token(JsonScalar value) {
            return value instanceof JsonScalar.Numeric numeric ? tokenOf(numeric.number()) : null;
        }

        JsonScalar tokenOf(double number) {
            return new JsonScalar.Numeric(Math.floor(number / width));
        }
    }

    record Network(int addressBits, int maskBits) implements Tokenizer {
        @Override
        public @Nullable JsonScalar token(JsonScalar value) {
            byte[] address = value instanceof JsonScalar.Text text ? IpLiterals.bytesAsWritten(text.text()) : null;
            return address == null || address.length * Byte.SIZE != addressBits ? null : tokenOf(address);
        }

        JsonScalar tokenOf(byte[] address) {
            return new JsonScalar.Text(AddressRange.prefixOf(address, maskBits).toString(16));
        }
    }
}
