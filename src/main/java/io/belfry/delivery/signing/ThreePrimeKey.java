package io.belfry.delivery.signing;

import io.belfry.common.crypto.Primitives;
import io.belfry.model.Invariant;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.spec.RSAKeyGenParameterSpec;
import java.security.spec.RSAPrivateKeySpec;
import java.security.spec.RSAPublicKeySpec;
import java.util.Arrays;
import java.util.List;

/**
 * An RSA-2048 private key whose modulus has three primes, as RFC 8017 allows and as OpenSSL does at this size. Verifiers
 * see an ordinary key, and signing takes about half the time. The JDK cannot use such a key's primes, so the private
 * operation is here, with the JDK's own two safeguards: blinding against timing, and a check against faults.
 */
final class ThreePrimeKey {
    static final int MODULUS_BYTES = 256;

    private static final BigInteger PUBLIC_EXPONENT = RSAKeyGenParameterSpec.F4;
    private static final int[] PRIME_BITS = {683, 683, 682};

    private final List<BigInteger> primes;
    private final BigInteger modulus;
    private final List<Factor> factors;
    private final ThreadLocal<Blinding> blindings = ThreadLocal.withInitial(this::newBlinding);

    /** @param weight 1 modulo this prime and 0 modulo the others, to put the three results together */
    private record Factor(BigInteger prime, BigInteger exponent, BigInteger weight) {}

    /** For a random r: r to the public exponent, and the inverse of r. */
    private record Blinding(BigInteger before, BigInteger after) {}

    ThreePrimeKey(List<BigInteger> primes) {
        this.primes = primes;
        this.modulus = primes.stream().reduce(BigInteger.ONE, BigInteger::multiply);
        this.factors = primes.stream().map(this::factorOf).toList();
    }

    static ThreePrimeKey generate() {
        return new ThreePrimeKey(
                Arrays.stream(PRIME_BITS).mapToObj(ThreePrimeKey::randomPrime).toList());
    }

    List<BigInteger> primes() {
        return primes;
    }

    /** The same RSA key in the JDK's form, without the primes. */
    KeyPair toKeyPair() throws GeneralSecurityException {
        BigInteger totient = primes.stream()
                .map(prime -> prime.subtract(BigInteger.ONE))
                .reduce(BigInteger.ONE, BigInteger::multiply);
        KeyFactory rsa = KeyFactory.getInstance("RSA");
        return new KeyPair(
                rsa.generatePublic(new RSAPublicKeySpec(modulus, PUBLIC_EXPONENT)),
                rsa.generatePrivate(new RSAPrivateKeySpec(modulus, PUBLIC_EXPONENT.modInverse(totient))));
    }

    /** Raises a padded message to the private exponent. */
    byte[] apply(byte[] padded) {
        BigInteger message = new BigInteger(1, padded);
        Blinding blinding = blindings.get();
        // Squaring both halves gives a new pair without another inversion.
        blindings.set(new Blinding(times(blinding.before, blinding.before), times(blinding.after, blinding.after)));
        BigInteger blinded = times(message, blinding.before);
        BigInteger sum = BigInteger.ZERO;
        for (Factor factor : factors) {
            sum = sum.add(blinded.mod(factor.prime)
                    .modPow(factor.exponent, factor.prime)
                    .multiply(factor.weight));
        }
        BigInteger signature = times(sum, blinding.after);
        // One wrong signature would give away a prime.
        Invariant.check(signature.modPow(PUBLIC_EXPONENT, modulus).equals(message), "the signature came out wrong");
        byte[] digits = signature.toByteArray();
        int length = Math.min(digits.length, MODULUS_BYTES);
        byte[] fixedWidth = new byte[MODULUS_BYTES];
        System.arraycopy(digits, digits.length - length, fixedWidth, MODULUS_BYTES - length, length);
        return fixedWidth;
    }

    private BigInteger times(BigInteger a, BigInteger b) {
        return a.multiply(b).mod(modulus);
    }

    private Factor factorOf(BigInteger prime) {
        BigInteger others = modulus.divide(prime);
        return new Factor(
                prime,
                PUBLIC_EXPONENT.modInverse(prime.subtract(BigInteger.ONE)),
                others.multiply(others.modInverse(prime)));
    }

    private Blinding newBlinding() {
        BigInteger random = new BigInteger(modulus.bitLength() - 1, Primitives.RANDOM);
        return new Blinding(random.modPow(PUBLIC_EXPONENT, modulus), random.modInverse(modulus));
    }

    /** The prime's top three bits are set, so that the product of three primes has all 2,048 bits. */
    private static BigInteger randomPrime(int bits) {
        while (true) {
            BigInteger prime = new BigInteger(bits - 3, Primitives.RANDOM)
                    .or(BigInteger.valueOf(7).shiftLeft(bits - 3))
                    .nextProbablePrime();
            if (prime.bitLength() == bits && !prime.mod(PUBLIC_EXPONENT).equals(BigInteger.ONE)) {
                return prime;
            }
        }
    }
}
