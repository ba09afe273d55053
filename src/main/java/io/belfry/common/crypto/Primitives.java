package io.belfry.common.crypto;

import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** The JDK's cryptographic algorithms without their checked exceptions, since every JDK has these algorithms. */
public final class Primitives {
    public static final SecureRandom RANDOM = new SecureRandom();

    private Primitives() {}

    public static byte[] randomKey() {
        byte[] key = new byte[Sealer.KEY_BYTES];
        RANDOM.nextBytes(key);
        return key;
    }

    static Cipher cipher(String transformation) {
        try {
            return Cipher.getInstance(transformation);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    /** AES on whole blocks, one at a time. */
    static ThreadLocal<Cipher> blockCiphers(int mode, byte[] key) {
        return ThreadLocal.withInitial(() -> {
            Cipher cipher = cipher("AES/ECB/NoPadding");
            try {
                cipher.init(mode, new SecretKeySpec(key, "AES"));
            } catch (GeneralSecurityException e) {
                throw new IllegalStateException(e);
            }
            return cipher;
        });
    }

    public static byte[] hmac(byte[] key, byte[] data) {
        return newHmac(key).doFinal(data);
    }

    static Mac newHmac(byte[] key) {
        try {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(key, "HmacSHA256"));
            return mac;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
