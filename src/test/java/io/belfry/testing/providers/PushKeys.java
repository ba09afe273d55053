package io.belfry.testing.providers;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.belfry.model.Json;
import io.belfry.testing.TlsFiles;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.security.spec.ECGenParameterSpec;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Credentials as Apple and Google issue them, and the check that those two make of a signed token. */
public record PushKeys(KeyPair apple, KeyPair google) {
    public static final String BUNDLE = "org.example.shop";

    public static PushKeys generate() throws GeneralSecurityException {
        KeyPairGenerator curve = KeyPairGenerator.getInstance("EC");
        curve.initialize(new ECGenParameterSpec("secp256r1"));
        KeyPairGenerator rsa = KeyPairGenerator.getInstance("RSA");
        rsa.initialize(2048);
        return new PushKeys(curve.generateKeyPair(), rsa.generateKeyPair());
    }

    public Map<String, String> forApns() {
        return Map.of(
                "PlatformPrincipal",
                "KEYID12345",
                "PlatformCredential",
                pem(apple),
                "ApplePlatformTeamID",
                "TEAMID1234",
                "ApplePlatformBundleID",
                BUNDLE);
    }

    public Map<String, String> forFcm(String project, String tokenUri) {
        return Map.of(
                "PlatformCredential",
                Json.write(Json.object()
                        .put("type", "service_account")
                        .put("project_id", project)
                        .put("private_key_id", "k1")
                        .put("private_key", pem(google))
                        .put("client_email", "push@example.org")
                        .put("token_uri", tokenUri)));
    }

    /** The header and the claims as one object, if the signature is good. */
    public JsonNode verified(String token) throws GeneralSecurityException {
        List<byte[]> parts = Stream.of(token.split("\\."))
                .map(Base64.getUrlDecoder()::decode)
                .toList();
        ObjectNode header = (ObjectNode) Json.parse(new String(parts.get(0), UTF_8));
        boolean curve = header.path("alg").asText().equals("ES256");
        Signature check = Signature.getInstance(curve ? "SHA256withECDSAinP1363Format" : "SHA256withRSA");
        check.initVerify((curve ? apple : google).getPublic());
        check.update(token.substring(0, token.lastIndexOf('.')).getBytes(UTF_8));
        if (!check.verify(parts.get(2))) {
            throw new GeneralSecurityException("bad signature");
        }
        return header.setAll((ObjectNode) Json.parse(new String(parts.get(1), UTF_8)));
    }

    private static String pem(KeyPair keys) {
        return TlsFiles.pem("PRIVATE KEY", keys.getPrivate().getEncoded());
    }
}
