package io.belfry.policy.filter;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether conditions hold together, given that they must all use the same element of each array of objects.
 *
 * <p>A set of conditions is a mask of five bits, so a set of such sets fits in an int. The sets that a location can
 * meet are computed from those of the locations inside it. That takes one pass, however many arrays there are.
 */
final class ElementJoin {
    private final Map<BodyLocation, LocationNode> nodes = new HashMap<>();

    private static final class LocationNode {
        final List<LocationNode> children = new ArrayList<>(1);
        final boolean isArray;
        final @Nullable LocationNode parent;
        /** The conditions that values directly at this location meet. */
        int met;
        /** The conditions that allow absence, but whose policy key is present at or below this location. */
        int present;

        LocationNode(boolean isArray, @Nullable LocationNode parent) {
            this.isArray = isArray;
            this.parent = parent;
        }
    }

    private ElementJoin() {}

    static int firstFailure(List<FilterCondition> conditions, MessageField root) {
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

    private void mark(FilterCondition condition, int bit, MessageField root) {
        List<MessageField.Leaf> leaves = root.find(condition.path()).leaves();
        if (leaves.isEmpty() && condition.allowsAbsence()) {
            node(BodyLocation.TOP).met |= bit;
        }
        for (MessageField.Leaf leaf : leaves) {
            if (condition.accepts(leaf.value())) {
                node(leaf.location()).met |= bit;
            }
            if (condition.allowsAbsence()) {
                for (LocationNode node = node(leaf.location());
                        node != null && (node.present & bit) == 0;
                        node = node.parent) {
                    node.present |= bit;
                }
            }
        }
    }

    private LocationNode node(BodyLocation location) {
        LocationNode node = nodes.get(location);
        if (node == null) {
            LocationNode parent = location.parent == null ? null : node(location.parent);
            node = new LocationNode(location.isArray, parent);
            if (parent != null) {
                parent.children.add(node);
            }
            nodes.put(location, node);
        }
        return node;
    }

    private static int reachable(LocationNode node, int metByAbsence) {
        int sets = 1 << (node.met | metByAbsence);
        for (LocationNode child : node.children) {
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
