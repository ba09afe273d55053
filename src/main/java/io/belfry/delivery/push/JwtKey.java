package io.belfry.delivery.push;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.belfry.model.InvalidDocumentException;
import io.belfry.model.Json;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** A private key that signs JSON web tokens, with which an application authenticates to Apple or Google. */
record JwtKey(Algorithm algorithm, @Nullable String id, PrivateKey key) {
    enum Algorithm {
        ES256("EC", "SHA256withECDSAinP1363Format"),
        RS256("RSA", "SHA256withRSA");

        private final String keyType;
        private final String signature;

        Algorithm(String keyType, String signature) {
            this.keyType = keyType;
            this.signature = signature;
        }
    }

    /** Takes PKCS #8 in PEM, also where a shell has mangled its line breaks. */
    static JwtKey parse(Algorithm algorithm, @Nullable String id, String pem) {
        try {
            byte[] der = Base64.getMimeDecoder().decode(pem.replaceAll("-----[A-Z ]{1,40}-----|\\\\[nr]", ""));
            return new JwtKey(
                    algorithm,
                    id,
                    KeyFactory.getInstance(algorithm.keyType).generatePrivate(new PKCS8EncodedKeySpec(der)));
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw new InvalidDocumentException(
                    "PlatformCredential has no " + algorithm.keyType + " private key in PKCS #8 form");
        }
    }

    String sign(ObjectNode claims) {
        ObjectNode header = Json.object().put("alg", algorithm.name()).put("typ", "JWT");
        if (id != null) {
            header.put("kid", id);
        }
        String signed = encode(Json.write(header).getBytes(UTF_8))
                + '.'
                + encode(Json.write(claims).getBytes(UTF_8));
        try {
            Signature signature = Signature.getInstance(algorithm.signature);
            signature.initSign(key);
            signature.update(signed.getBytes(UTF_8));
            return signed + '.' + encode(signature.sign());
        } catch (GeneralSecurityException e) {
            throw new InvalidDocumentException("the key in PlatformCredential cannot sign with " + algorithm);
        }
    }

    @Override
    public String toString() {
        return algorithm + " key";
    }

    private static String encode(byte[] bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }
}
