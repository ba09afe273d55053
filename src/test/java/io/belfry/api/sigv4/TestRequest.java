package io.belfry.api.sigv4;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

public record TestRequest(
        String method, String rawPath, String rawQuery, Map<String, List<String>> headerMap, byte[] body)
        implements SignedRequest {
    static TestRequest bare() {
        return new TestRequest("GET", "/", null, Map.of(), new byte[0]);
    }

    @Override
    public List<String> headers(String lowerCaseName) {
        return headerMap.getOrDefault(lowerCaseName, List.of());
    }

    @Override
    public String header(String lowerCaseName) {
        return headers(lowerCaseName).stream().findFirst().orElse(null);
    }

    TestRequest withHeader(String name, String... values) {
        Map<String, List<String>> changed = new HashMap<>(headerMap);
        changed.put(name, List.of(values));
        return new TestRequest(method, rawPath, rawQuery, changed, body);
    }

    TestRequest withMethod(String other) {
        return new TestRequest(other, rawPath, rawQuery, headerMap, body);
    }

    TestRequest withPath(String other) {
        return new TestRequest(method, other, rawQuery, headerMap, body);
    }

    TestRequest withQuery(String other) {
        return new TestRequest(method, rawPath, other, headerMap, body);
    }

    TestRequest withBody(String other) {
        return new TestRequest(method, rawPath, rawQuery, headerMap, other.getBytes(UTF_8));
    }

    /** Edits the signing details, wherever they are. */
    TestRequest replacing(String regex, String replacement) {
        String authorization = header("authorization");
        return authorization != null
                ? withHeader("authorization", authorization.replaceFirst(regex, replacement))
                : withQuery(rawQuery.replaceFirst(regex, replacement));
    }
}
