package io.belfry.model;

/** Makes outside text safe for one line of a log or a terminal. */
public final class Printable {
    private Printable() {}

    public static String of(String text) {
        StringBuilder line = new StringBuilder(text.length());
        text.codePoints().forEach(c -> {
            int type = Character.getType(c);
            boolean hidden = type == Character.CONTROL
                    || type == Character.FORMAT
                    || type == Character.LINE_SEPARATOR
                    || type == Character.PARAGRAPH_SEPARATOR;
            line.append(hidden ? String.format("\\u%04x", c) : Character.toString(c));
        });
        return line.toString();
    }
}
