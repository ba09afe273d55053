package io.belfry.broker.queue;

import io.belfry.common.crypto.BlockAuthenticator;
import java.nio.ByteBuffer;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** What a receipt handle stands for: one delivery of one message from one queue. */
public record Receipt(long number, int queueMark, int receiveCount) {
    /** The handle starts with a zero byte, so its text starts with a letter and no shell takes it for an option. */
    public String toHandle(BlockAuthenticator authenticator) {
        byte[] tagged = new byte[BlockAuthenticator.TAGGED_BYTES];
        ByteBuffer.wrap(tagged).putLong(number).putInt(queueMark).putInt(receiveCount);
        authenticator.tag(tagged);
        return Base64.getUrlEncoder().withoutPadding().encodeToString(tagged);
    }

    /** Null unless this server made the handle. */
    public static @Nullable Receipt fromHandle(String handle, BlockAuthenticator authenticator) {
        byte[] tagged;
        try {
            tagged = Base64.getUrlDecoder().decode(handle);
        } catch (IllegalArgumentException notBase64) {
            return null;
        }
        ByteBuffer fields = ByteBuffer.wrap(tagged);
        return authenticator.isGenuine(tagged) ? new Receipt(fields.getLong(), fields.getInt(), fields.getInt()) : null;
    }
}
