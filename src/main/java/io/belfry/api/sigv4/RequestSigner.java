package io.belfry.api.sigv4;

import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import org.jspecify.annotations.Nullable;

/** Signs requests for Belfry's own commands, with the code that verifies them. One thread uses it. */
public final class RequestSigner {
    private final AccessKey accessKey;
    private final String region;
    private final SignatureCalculator calculator = new SignatureCalculator();
    private long second;
    private String stamp = "";

    private record Outgoing(String method, String rawPath, Map<String, String> all, byte[] body)
            implements SignedRequest {
        @Override
        public @Nullable String rawQuery() {
            return null;
        }

        @Override
        public List<String> headers(String name) {
            String value = all.get(name);
            return value == null ? List.of() : List.of(value);
        }

        @Override
        public @Nullable String header(String name) {
            return all.get(name);
        }
    }

    public RequestSigner(AccessKey accessKey, String region) {
        this.accessKey = accessKey;
        this.region = region;
    }

    /**
     * Adds the date and the signature to the headers of a POST.
     *
     * @param headers by lower-case name, the host among them
     */
    public void sign(String service, String path, NavigableMap<String, String> headers, byte[] body, long nowMillis) {
        if (second != nowMillis / 1000) {
            second = nowMillis / 1000;
            stamp = SigningTime.format(second);
        }
        headers.put("x-amz-date", stamp);
        String names = String.join(";", headers.keySet());
        String scope = String.join(
                "/", accessKey.id(), stamp.substring(0, stamp.indexOf('T')), region, service, Credential.TERMINATOR);
        String hash = CanonicalRequest.sha256Hex(new Outgoing("POST", path, headers, body), names, false);
        String signature = calculator.sign(accessKey, Credential.parse(scope), stamp, hash);
        headers.put(
                "authorization",
                Claim.ALGORITHM + " Credential=" + scope + ", SignedHeaders=" + names + ", Signature=" + signature);
    }
}
