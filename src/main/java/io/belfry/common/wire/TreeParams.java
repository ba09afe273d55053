package io.belfry.common.wire;

import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads typed values from a parsed request. The nodes hold every value as text, whichever protocol carried it. */
final class TreeParams implements Params {
    private static final String INTEGER = "an integer of at most 32 bits";
    /** The start of the year 10000, which keeps sums of times far from overflow. */
    private static final double MAX_EPOCH_SECONDS = 253_402_300_800.0;

    private final ParamNode struct;
    private final CollectionLayout layout;

    TreeParams(ParamNode struct, CollectionLayout layout) {
        this.struct = struct;
        this.layout = layout;
    }

    @Override
    public int size() {
        return struct.descendants();
    }

    @Override
    public @Nullable String text(String name) {
        ParamNode node = struct.child(name);
        return node == null ? null : textOf(node);
    }

    @Override
    public @Nullable Integer integer(String name) {
        ParamNode node = struct.child(name);
        if (node == null) {
            return null;
        }
        String text = textOf(node);
        for (int i = 0; i < text.length(); i++) {
            // The JDK would also accept digits that are not ASCII.
            if (text.charAt(i) > '9') {
                throw node.mustBe(INTEGER);
            }
        }
        try {
            return Integer.valueOf(text);
        } catch (NumberFormatException e) {
            throw node.mustBe(INTEGER);
        }
    }

    @Override
    public @Nullable Double decimal(String name) {
        ParamNode node = struct.child(name);
        return node == null ? null : finite(node, "a finite number");
    }

    @Override
    public @Nullable Long timestamp(String name) {
        ParamNode node = struct.child(name);
        if (node == null) {
            return null;
        }
        String expected = "a time, in ISO 8601 with a zone or in seconds since 1970";
        double seconds;
        try {
            if (textOf(node).indexOf('T') < 0) {
                seconds = finite(node, expected);
            } else {
                OffsetDateTime time = OffsetDateTime.parse(textOf(node));
                seconds = time.toEpochSecond() + time.getNano() / 1e9;
            }
        } catch (DateTimeParseException e) {
            throw node.mustBe(expected);
        }
        if (Math.abs(seconds) > MAX_EPOCH_SECONDS) {
            throw node.mustBe(expected);
        }
        return Math.round(seconds * 1000);
    }

    @Override
    public @Nullable Params struct(String name) {
        ParamNode node = struct.child(name);
        return node == null ? null : structOf(node);
    }

    @Override
    public @Nullable Boolean flag(String name) {
        ParamNode node = struct.child(name);
        if (node == null) {
            return null;
        }
        String text = textOf(node);
        if (!text.equalsIgnoreCase("true") && !text.equalsIgnoreCase("false")) {
            throw node.mustBe("true or false");
        }
        return Boolean.valueOf(text);
    }

    @Override
    public byte @Nullable [] blob(String name) {
        ParamNode node = struct.child(name);
        if (node == null) {
            return null;
        }
        try {
            return Base64.getDecoder().decode(textOf(node));
        } catch (IllegalArgumentException e) {
            throw node.mustBe("Base64");
        }
    }

    @Override
    public List<String> texts(ListField field) {
        Collection<ParamNode> items = layout.items(struct, field);
        List<String> texts = new ArrayList<>(items.size());
        for (ParamNode item : items) {
            texts.add(textOf(item));
        }
        return texts;
    }

    @Override
    public List<Params> structs(ListField field) {
        Collection<ParamNode> items = layout.items(struct, field);
        List<Params> structs = new ArrayList<>(items.size());
        for (ParamNode item : items) {
            structs.add(structOf(item));
        }
        return structs;
    }

    @Override
    public Map<String, String> textMap(MapField field) {
        Map<String, String> map = new LinkedHashMap<>();
        layout.forEachPair(struct, field, (key, value) -> map.put(key, textOf(value)));
        return map;
    }

    @Override
    public Map<String, Params> structMap(MapField field) {
        Map<String, Params> map = new LinkedHashMap<>();
        layout.forEachPair(struct, field, (key, value) -> map.put(key, structOf(value)));
        return map;
    }

    private static double finite(ParamNode node, String expected) {
        double value;
        try {
            value = Double.parseDouble(textOf(node));
        } catch (NumberFormatException e) {
            throw node.mustBe(expected);
        }
        if (!Double.isFinite(value)) {
            throw node.mustBe(expected);
        }
        return value;
    }

    private static String textOf(ParamNode node) {
        String text = node.text();
        if (text == null) {
            throw node.mustBe("a single value");
        }
        return text;
    }

    private Params structOf(ParamNode node) {
        if (!node.hasNamedMembers()) {
            throw node.mustBe("a structure");
        }
        return new TreeParams(node, layout);
    }
}
