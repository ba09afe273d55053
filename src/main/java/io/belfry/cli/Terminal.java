package io.belfry.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.api.admin.Message;
import io.belfry.model.Json;
import io.belfry.model.Printable;
import io.belfry.model.SetupException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Prints a command's result: as a table for people, or as JSON. Control characters in text from messages and endpoints
 * cannot break a line.
 */
final class Terminal {
    private Terminal() {}

    static void json(Object value) {
        write(Json.unbind(value));
    }

    static void line(String text) {
        write(Printable.of(text).getBytes(UTF_8));
    }

    /** Prints to standard error, so that a pipe receives only the result. */
    static void note(String text) {
        System.err.println(Printable.of(text));
    }

    static <T> void table(List<String> heads, List<T> items, Function<T, List<Object>> cells) {
        List<List<String>> rows = new ArrayList<>(List.of(heads));
        items.forEach(item -> rows.add(cells.apply(item).stream()
                .map(cell -> Printable.of(cell.toString()))
                .toList()));
        int[] widths = new int[heads.size()];
        Arrays.setAll(
                widths,
                column -> rows.stream()
                        .mapToInt(row -> row.get(column).length())
                        .max()
                        .orElse(0));
        for (List<String> row : rows) {
            StringBuilder line = new StringBuilder();
            for (int column = 0; column < widths.length; column++) {
                line.append(row.get(column))
                        .append(" ".repeat(widths[column] - row.get(column).length() + 2));
            }
            write(line.toString().stripTrailing().getBytes(UTF_8));
        }
    }

    /** Prints a message's attributes and text, indented. */
    static void message(Map<String, Message.Attribute> attributes, String text) {
        attributes.forEach((name, attribute) -> line("  " + name + " = " + attribute.value()));
        text.lines().forEach(each -> line("  | " + each));
    }

    /**
     * Fails on a write error, so that an export to a full disk does not look complete and a command ends when its pipe
     * closes.
     */
    private static void write(byte[] line) {
        byte[] ended = Arrays.copyOf(line, line.length + 1);
        ended[line.length] = '\n';
        System.out.writeBytes(ended);
        if (System.out.checkError()) {
            throw new SetupException("Cannot write the output, so it is incomplete.");
        }
    }
}
