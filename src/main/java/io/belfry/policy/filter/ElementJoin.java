package io.belfry.policy.filter;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether conditions hold together when each array of objects may lend only one of its elements.
 *
 * <p>A set of conditions is a mask of five bits, so a set of such sets fits an int. Each place works out which sets
 * it can meet from those of the places within it, which takes one pass however many arrays there are.
 */
final class ElementJoin {
    private final Map<BodyLocation, Node> nodes = new HashMap<>();

    private static final class Node {
        final List<Node> children = new ArrayList<>(1);
        final boolean isArray;
        final @Nullable Node parent;
        /** The conditions that values at this very place meet. */
        int met;
        /** The conditions that allow absence, but whose key is at or below this place. */
        int present;

        Node(boolean isArray, @Nullable Node parent) {
            this.isArray = isArray;
            this.parent = parent;
        }
    }

    private ElementJoin() {}

    static int firstFailure(List<FilterCondition> conditions, Field root) {
        ElementJoin join = new ElementJoin();
        for (int i = 0; i < conditions.size(); i++) {
            join.mark(conditions.get(i), 1 << i, root);
        }
        int longestRun = 0;
        for (int sets = reachable(join.node(BodyLocation.TOP), 0); sets != 0; sets &= sets - 1) {
            int set = Integer.numberOfTrailingZeros(sets);
            longestRun = Math.max(longestRun, Integer.numberOfTrailingZeros(~set));
        }
        return longestRun == conditions.size() ? Branch.MATCHED : longestRun;
    }

    private void mark(FilterCondition condition, int bit, Field root) {
        List<Field.Leaf> leaves = root.find(condition.path()).leaves();
        if (leaves.isEmpty() && condition.allowsAbsence()) {
            node(BodyLocation.TOP).met |= bit;
        }
        for (Field.Leaf leaf : leaves) {
            if (condition.accepts(leaf.value())) {
                node(leaf.place()).met |= bit;
            }
            if (condition.allowsAbsence()) {
                for (Node node = node(leaf.place()); node != null && (node.present & bit) == 0; node = node.parent) {
                    node.present |= bit;
                }
            }
        }
    }

    private Node node(BodyLocation place) {
        Node node = nodes.get(place);
        if (node == null) {
            Node parent = place.parent == null ? null : node(place.parent);
            node = new Node(place.isArray, parent);
            if (parent != null) {
                parent.children.add(node);
            }
            nodes.put(place, node);
        }
        return node;
    }

    private static int reachable(Node node, int metByAbsence) {
        int sets = 1 << (node.met | metByAbsence);
        for (Node child : node.children) {
            sets = node.isArray
                    ? sets | reachable(child, node.present & ~child.present)
                    : unions(sets, reachable(child, 0));
        }
        return sets;
    }

    private static int unions(int leftSets, int rightSets) {
        int sets = 0;
        for (int left = leftSets; left != 0; left &= left - 1) {
            for (int right = rightSets; right != 0; right &= right - 1) {
                sets |= 1 << (Integer.numberOfTrailingZeros(left) | Integer.numberOfTrailingZeros(right));
            }
        }
        return sets;
    }
}
