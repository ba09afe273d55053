package io.belfry.api.logs;

import io.belfry.model.ApiException;

/** A filter pattern, read from left to right. White space between its parts is skipped. */
final class PatternText {
    private final String text;
    private int at;

    PatternText(String text) {
        this.text = text;
    }

    boolean isAtEnd() {
        while (at < text.length() && Character.isWhitespace(text.charAt(at))) {
            at++;
        }
        return at == text.length();
    }

    boolean sees(String symbol) {
        return !isAtEnd() && text.startsWith(symbol, at);
    }

    boolean take(String symbol) {
        boolean seen = sees(symbol);
        at += seen ? symbol.length() : 0;
        return seen;
    }

    void expect(String symbol) {
        if (!take(symbol)) {
            throw error("expected " + symbol);
        }
    }

    /** A quoted phrase, or a word that ends at white space or one of the delimiters. */
    String term(String delimiters) {
        if (take("\"")) {
            return restOfPhrase();
        }
        if (sees("%")) {
            throw error("regular expressions are not supported");
        }
        int start = at;
        while (at < text.length()
                && !Character.isWhitespace(text.charAt(at))
                && delimiters.indexOf(text.charAt(at)) < 0) {
            at++;
        }
        if (at == start) {
            throw error("expected a word, or a phrase in double quotes");
        }
        return text.substring(start, at);
    }

    ApiException error(String problem) {
        return Logs.invalid("Invalid filter pattern at character " + (at + 1) + ": " + problem + ".");
    }

    private String restOfPhrase() {
        StringBuilder phrase = new StringBuilder();
        while (at < text.length()) {
            char c = text.charAt(at++);
            if (c == '"') {
                return phrase.toString();
            }
            phrase.append(c == '\\' && at < text.length() ? text.charAt(at++) : c);
        }
        throw error("a double quote is not closed");
    }
}
