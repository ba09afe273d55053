package io.belfry.model;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** Computes MD5 and SHA digests. Each thread reuses its own instances. */
public final class Digests {
    private static final ThreadLocal<MessageDigest> MD5 = perThread("MD5");
    private static final ThreadLocal<MessageDigest> SHA_256 = perThread("SHA-256");

    private static final ThreadLocal<MessageDigest> SHA_1 = perThread("SHA-1");

    private Digests() {}

    public static String md5Hex(byte[] data) {
        return hex(MD5.get().digest(data));
    }

    public static String sha256Hex(byte[] data) {
        return hex(sha256(data));
    }

    public static byte[] sha256(byte[] data) {
        return SHA_256.get().digest(data);
    }

    public static byte[] sha1(byte[] data) {
        return SHA_1.get().digest(data);
    }

    public static String hex(byte[] bytes) {
        return HexFormat.of().formatHex(bytes);
    }

    /** A new digest, for data that is too large to pass in one array. */
    public static MessageDigest newSha256() {
        return named("SHA-256");
    }

    private static ThreadLocal<MessageDigest> perThread(String algorithm) {
        return ThreadLocal.withInitial(() -> named(algorithm));
    }

    private static MessageDigest named(String algorithm) {
        try {
            return MessageDigest.getInstance(algorithm);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
