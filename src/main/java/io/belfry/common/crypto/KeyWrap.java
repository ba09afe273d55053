package io.belfry.common.crypto;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import javax.crypto.Cipher;

/**
 * Encrypts data keys with one secret. The result is called a <i>lock</i>. It holds the encrypted data key, followed by
 * the id of each secret that has been applied to it, innermost first.
 *
 * <p>A data key is two random blocks, so plain AES hides it without a nonce. It needs no authentication tag either: a
 * changed lock gives a wrong data key, which then fails the body's own tag. Both savings matter, because every copy of
 * a message gets a lock. Safe for any thread.
 */
public final class KeyWrap {
    private final int id;
    private final ThreadLocal<Cipher> encrypting;
    private final ThreadLocal<Cipher> decrypting;

    public KeyWrap(int id, byte[] secret) {
        this.id = id;
        this.encrypting = Primitives.blockCiphers(Cipher.ENCRYPT_MODE, secret);
        this.decrypting = Primitives.blockCiphers(Cipher.DECRYPT_MODE, secret);
    }

    /** The ids of the secrets that have been applied to the lock, outermost first. */
    public static int[] idsIn(byte[] lock) {
        int[] ids = new int[(lock.length - Sealer.KEY_BYTES) / Integer.BYTES];
        Arrays.setAll(ids, i -> ByteBuffer.wrap(lock).getInt(lock.length - (i + 1) * Integer.BYTES));
        return ids;
    }

    public static boolean haveSameIds(byte[] lock, byte[] other) {
        return Arrays.equals(lock, Sealer.KEY_BYTES, lock.length, other, Sealer.KEY_BYTES, other.length);
    }

    /** Locks a data key, or adds a layer to a lock. */
    public byte[] wrap(byte[] keyOrLock) {
        byte[] lock = apply(encrypting, keyOrLock, keyOrLock.length + Integer.BYTES);
        ByteBuffer.wrap(lock).putInt(keyOrLock.length, id);
        return lock;
    }

    /**
     * Like {@link #wrap}, but skips a secret that the lock already has. The lock of a message that moves back and forth
     * between queues therefore does not keep growing.
     */
    public byte[] nest(byte[] lock) {
        return Arrays.stream(idsIn(lock)).anyMatch(each -> each == id) ? lock : wrap(lock);
    }

    /** Takes off the outermost layer, which must be this secret's. */
    public byte[] unwrap(byte[] lock) {
        return apply(decrypting, lock, lock.length - Integer.BYTES);
    }

    private static byte[] apply(ThreadLocal<Cipher> ciphers, byte[] input, int length) {
        byte[] output = Arrays.copyOf(input, length);
        try {
            ciphers.get().doFinal(input, 0, Sealer.KEY_BYTES, output, 0);
            return output;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
