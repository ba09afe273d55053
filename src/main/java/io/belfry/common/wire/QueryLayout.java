package io.belfry.common.wire;

import io.belfry.model.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The layout of Query, where lists and maps are numbered parameters: flat, as {@code Tag.1}, or nested, as {@code
 * Tags.member.1}.
 */
enum QueryLayout implements CollectionLayout {
    INSTANCE;

    @Override
    public List<ParamNode> items(ParamNode struct, ListField field) {
        String flatName = field.flatName();
        return flatName != null ? numbered(struct.child(flatName)) : nested(struct.child(field.name()), "member");
    }

    @Override
    public void forEachPair(ParamNode struct, MapField field, BiConsumer<String, ParamNode> action) {
        String flatName = field.flatName();
        List<ParamNode> pairs =
                flatName != null ? numbered(struct.child(flatName)) : nested(struct.child(field.name()), "entry");
        for (ParamNode pair : pairs) {
            ParamNode keyNode = pair.child(field.keyName());
            String key = keyNode == null ? null : keyNode.text();
            if (key == null) {
                throw ErrorCode.MISSING_PARAMETER.with(
                        "The request must contain the parameter " + pair.path() + "." + field.keyName() + ".");
            }
            ParamNode value = pair.child(field.valueName());
            action.accept(key, value != null ? value : noValue());
        }
    }

    private static ParamNode noValue() {
        ParamNode value = ParamNode.root();
        value.setText("");
        return value;
    }

    /** Some clients write {@code member} for maps too. */
    private static List<ParamNode> nested(@Nullable ParamNode collection, String itemName) {
        if (collection == null || collection.isEmpty()) {
            return List.of();
        }
        ParamNode repeated = collection.child(itemName);
        if (repeated == null) {
            repeated = collection.child("member");
        }
        if (repeated == null || collection.children().size() > 1) {
            throw collection.mustBe("written as " + collection.path() + "." + itemName + ".N");
        }
        return numbered(repeated);
    }

    /** Numbers only give the order, so gaps and huge ones cost nothing. An item with no number comes first. */
    private static List<ParamNode> numbered(@Nullable ParamNode repeated) {
        if (repeated == null) {
            return List.of();
        }
        List<ParamNode> items = new ArrayList<>();
        for (ParamNode child : repeated.children()) {
            if (isNumber(child.name())) {
                items.add(child);
            }
        }
        items.sort((a, b) -> compareNumbers(a.name(), b.name()));
        if (repeated.hasContent() || items.size() < repeated.children().size()) {
            items.add(0, repeated);
        }
        return items;
    }

    private static boolean isNumber(String name) {
        for (int i = 0; i < name.length(); i++) {
            if (name.charAt(i) < '0' || name.charAt(i) > '9') {
                return false;
            }
        }
        return !name.isEmpty();
    }

    /** Compares digit by digit, as if both were padded with zeros to the same width. */
    private static int compareNumbers(String a, String b) {
        for (int place = Math.max(a.length(), b.length()); place > 0; place--) {
            int order = digit(a, place) - digit(b, place);
            if (order != 0) {
                return order;
            }
        }
        return 0;
    }

    private static char digit(String number, int place) {
        return place > number.length() ? '0' : number.charAt(number.length() - place);
    }
}
