package io.belfry.broker.mobile;

import io.belfry.model.ErrorCode;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import java.util.UUID;

/**
 * A phone number in the SMS sandbox, with the one-time password that was sent to verify it.
 *
 * @param expiresAt when the password expires, on the shard's clock ({@code ShardContext.now})
 * @param messageId the id of the SMS with the password, which alone may be sent to the number before it is verified
 */
public record SandboxNumber(
        PhoneNumber number, boolean verified, String password, long expiresAt, UUID messageId, int wrongGuesses) {
    private static final int MAX_WRONG_GUESSES = 5;

    static SandboxNumber decode(RecordReader in) {
        return new SandboxNumber(
                new PhoneNumber(in.text()), in.flag(), in.text(), in.number(), in.uuid(), in.integer());
    }

    void encodeTo(RecordWriter out) {
        out.text(number.e164())
                .flag(verified)
                .text(password)
                .number(expiresAt)
                .uuid(messageId)
                .number(wrongGuesses);
    }

    boolean takes(UUID message) {
        return verified || messageId.equals(message);
    }

    /** Whether the password is right. Throws if it has expired or was guessed wrongly too often. */
    boolean accepts(String given, long now) {
        if (now >= expiresAt || wrongGuesses >= MAX_WRONG_GUESSES) {
            throw ErrorCode.VERIFICATION_FAILED.with(
                    "The one-time password has " + (now >= expiresAt ? "expired" : "been given wrongly too often")
                            + ". Add the number again for a new one");
        }
        return password.equals(given);
    }

    SandboxNumber afterGuess(boolean right) {
        return new SandboxNumber(
                number, verified || right, password, expiresAt, messageId, wrongGuesses + (right ? 0 : 1));
    }
}
