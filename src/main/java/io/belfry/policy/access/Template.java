package io.belfry.policy.access;

import io.belfry.model.InvalidDocumentException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A pattern with policy variables, such as <code>${aws:username}</code> or <code>${aws:username, 'guest'}</code>. */
final class Template implements ValueTest {
    private static final Set<String> ESCAPES = Set.of("*", "?", "$");

    /** A piece of the pattern, followed by the key's value or else the fallback. An escape has only a fallback. */
    private record Part(
            String pattern,
            @Nullable ContextKey key,
            @Nullable String fallback) {
        @Nullable
        String valueIn(AccessRequest request) {
            String value = key == null ? null : key.valueIn(request);
            return value != null ? value : fallback;
        }
    }

    private final Glob.Syntax syntax;
    private final List<Part> parts = new ArrayList<>();
    private final String tail;

    static ValueTest compile(String text, Glob.Syntax syntax, boolean withVariables) {
        if (withVariables && text.contains("${")) {
            return new Template(text, syntax);
        }
        Glob.Builder builder = new Glob.Builder(syntax);
        builder.addPattern(text);
        Glob glob = builder.build();
        return (actual, request) -> glob.matches(actual);
    }

    private Template(String text, Glob.Syntax syntax) {
        this.syntax = syntax;
        int from = 0;
        for (int open = text.indexOf("${"); open >= 0; open = text.indexOf("${", from)) {
            int close = text.indexOf('}', open);
            if (close < 0) {
                throw new InvalidDocumentException("A policy variable is not closed in " + text);
            }
            parts.add(part(text.substring(from, open), text.substring(open + 2, close)));
            from = close + 1;
        }
        tail = text.substring(from);
    }

    private static Part part(String pattern, String variable) {
        if (ESCAPES.contains(variable)) {
            return new Part(pattern, null, variable);
        }
        int comma = variable.indexOf(',');
        if (comma < 0) {
            return new Part(pattern, ContextKey.named(variable.strip()), null);
        }
        String quoted = variable.substring(comma + 1).strip();
        if (quoted.length() < 2 || !quoted.startsWith("'") || !quoted.endsWith("'")) {
            throw new InvalidDocumentException("The default of a policy variable needs single quotes: " + variable);
        }
        ContextKey key = ContextKey.named(variable.substring(0, comma).strip());
        return new Part(pattern, key, quoted.substring(1, quoted.length() - 1));
    }

    /** A variable without a value matches nothing, and a wildcard within a value is plain text. */
    @Override
    public boolean matches(String actual, AccessRequest request) {
        Glob.Builder glob = new Glob.Builder(syntax);
        // Give up once the values are longer than the text, or a much-repeated variable could fill the heap.
        int room = actual.length();
        for (Part part : parts) {
            String value = part.valueIn(request);
            if (value == null || value.length() > room) {
                return false;
            }
            room -= value.length();
            glob.addPattern(part.pattern());
            glob.addLiteral(value);
        }
        glob.addPattern(tail);
        return glob.build().matches(actual);
    }

    @Override
    public List<ContextKey> variables() {
        return parts.stream().map(Part::key).filter(Objects::nonNull).toList();
    }
}
