package io.belfry.common.crypto;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Arrays;
import javax.crypto.Cipher;

/**
 * Adds an authentication tag to 16-byte values, so that they can be given to clients and trusted when they come back.
 * The tag is the value encrypted with AES, which is a sound MAC for exactly one block and is cheaper than an HMAC. Safe
 * for any thread.
 */
public final class BlockAuthenticator {
    public static final int BLOCK_BYTES = 16;
    public static final int TAGGED_BYTES = 2 * BLOCK_BYTES;

    private final ThreadLocal<Cipher> ciphers;

    public BlockAuthenticator(byte[] key) {
        ciphers = Primitives.blockCiphers(Cipher.ENCRYPT_MODE, key);
    }

    /** Fills the second half with the tag of the first. */
    public void tag(byte[] tagged) {
        try {
            ciphers.get().doFinal(tagged, 0, BLOCK_BYTES, tagged, BLOCK_BYTES);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    public boolean isGenuine(byte[] tagged) {
        byte[] expected = Arrays.copyOf(tagged, TAGGED_BYTES);
        tag(expected);
        return MessageDigest.isEqual(expected, tagged);
    }
}
