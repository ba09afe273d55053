package io.belfry.common.crypto;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.SecretKey;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Encrypts and authenticates stored bytes with AES-256-GCM. A sealed record is the encryption key's id, a nonce, and
 * the ciphertext with its tag. Safe for any thread.
 */
public final class Sealer {
    public static final int KEY_BYTES = 32;

    private static final int NONCE_BYTES = 12;
    private static final int HEADER_BYTES = Integer.BYTES + NONCE_BYTES;
    private static final int TAG_BYTES = 16;
    private static final ThreadLocal<CipherState> SHARED_STATES = ThreadLocal.withInitial(CipherState::new);

    private final int keyId;
    private final SecretKey key;
    private final ThreadLocal<CipherState> states;

    /** The record was not sealed with this encryption key, or has changed since. */
    public static final class BrokenSealException extends RuntimeException {
        private static final long serialVersionUID = 1;

        BrokenSealException() {
            super("a stored record does not match its key or its checksum");
        }
    }

    public Sealer(int keyId, byte[] key) {
        this(keyId, key, ThreadLocal.withInitial(CipherState::new));
    }

    private Sealer(int keyId, byte[] key, ThreadLocal<CipherState> states) {
        this.keyId = keyId;
        this.key = new SecretKeySpec(key, "AES");
        this.states = states;
    }

    /** A sealer for one message's data key. It is used too little to be worth a cipher of its own on each thread. */
    public static Sealer forOneMessage(byte[] key) {
        return new Sealer(0, key, SHARED_STATES);
    }

    /** An HMAC under a key that is derived from this one for the purpose. It is for one thread. */
    public Mac newMac(String purpose) {
        return Primitives.newHmac(Primitives.hmac(key.getEncoded(), purpose.getBytes(StandardCharsets.US_ASCII)));
    }

    public byte[] seal(byte[] plain, int length) {
        CipherState state = states.get();
        byte[] sealed = new byte[HEADER_BYTES + length + TAG_BYTES];
        ByteBuffer.wrap(sealed).putInt(keyId).putInt(state.noncePrefix).putLong(state.nonceCounter++);
        try {
            state.cipher.init(Cipher.ENCRYPT_MODE, key, nonceOf(sealed));
            state.cipher.doFinal(plain, 0, length, sealed, HEADER_BYTES);
            return sealed;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    public byte[] seal(byte[] plain) {
        return seal(plain, plain.length);
    }

    public byte[] open(byte[] sealed) {
        if (sealed.length < HEADER_BYTES + TAG_BYTES || ByteBuffer.wrap(sealed).getInt() != keyId) {
            throw new BrokenSealException();
        }
        Cipher cipher = states.get().cipher;
        try {
            cipher.init(Cipher.DECRYPT_MODE, key, nonceOf(sealed));
            return cipher.doFinal(sealed, HEADER_BYTES, sealed.length - HEADER_BYTES);
        } catch (AEADBadTagException e) {
            throw new BrokenSealException();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private static GCMParameterSpec nonceOf(byte[] sealed) {
        return new GCMParameterSpec(TAG_BYTES * Byte.SIZE, sealed, Integer.BYTES, NONCE_BYTES);
    }

    /**
     * One thread's cipher and nonces. Nonces count up from a random start, because wholly random ones are safe for only
     * 2^32 records, which a busy server can write in a day.
     */
    private static final class CipherState {
        final Cipher cipher = Primitives.cipher("AES/GCM/NoPadding");
        final int noncePrefix = Primitives.RANDOM.nextInt();
        long nonceCounter = Primitives.RANDOM.nextLong();
    }
}
