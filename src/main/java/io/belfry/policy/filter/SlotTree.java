package io.belfry.policy.filter;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The buckets of one scope, in a tree shaped like a message's fields. One thread writes while others read. */
final class SlotTree<K> {
    private final Map<String, SlotTree<K>> children = new ConcurrentHashMap<>(1);
    private final Map<Tokenizer, Map<JsonScalar, IndexBucket<K>>> buckets = new ConcurrentHashMap<>(1);

    boolean isEmpty() {
        return children.isEmpty() && buckets.isEmpty();
    }

    int bucketSize(IndexSlot slot) {
        SlotTree<K> node = this;
        for (String name : slot.path()) {
            node = node.children.get(name);
            if (node == null) {
                return 0;
            }
        }
        IndexBucket<K> bucket = node.buckets
                .getOrDefault(slot.term().tokenizer(), Map.of())
                .get(slot.term().token());
        return bucket == null ? 0 : bucket.size();
    }

    void add(IndexSlot slot, IndexEntry<K> entry) {
        SlotTree<K> node = this;
        for (String name : slot.path()) {
            node = node.children.computeIfAbsent(name, unused -> new SlotTree<>());
        }
        node.buckets
                .computeIfAbsent(slot.term().tokenizer(), unused -> new ConcurrentHashMap<>(1))
                .computeIfAbsent(slot.term().token(), unused -> new IndexBucket<>())
                .add(entry);
    }

    /** Also removes the buckets and subtrees that become empty. */
    void noteRetirement(List<String> path, Term term) {
        if (!path.isEmpty()) {
            children.computeIfPresent(path.get(0), (name, child) -> {
                child.noteRetirement(path.subList(1, path.size()), term);
                return child.isEmpty() ? null : child;
            });
            return;
        }
        buckets.computeIfPresent(term.tokenizer(), (tokenizer, byToken) -> {
            byToken.computeIfPresent(term.token(), (token, bucket) -> {
                bucket.noteRetirement();
                return bucket.size() == 0 ? null : bucket;
            });
            return byToken.isEmpty() ? null : byToken;
        });
    }

    /**
     * Finds the buckets for a message's values. At each level it iterates over the names of the message or of the tree,
     * whichever has fewer.
     */
    void collect(MessageField field, Set<IndexBucket<K>> found) {
        if (!buckets.isEmpty()) {
            collectHere(field.leaves(), found);
        }
        Map<String, MessageField> fields = field.children();
        if (fields.isEmpty()) {
            return;
        }
        for (String name : fields.size() < children.size() ? fields.keySet() : children.keySet()) {
            SlotTree<K> child = children.get(name);
            MessageField inner = fields.get(name);
            if (child != null && inner != null) {
                child.collect(inner, found);
            }
        }
    }

    private void collectHere(List<MessageField.Leaf> leaves, Set<IndexBucket<K>> found) {
        for (Map.Entry<Tokenizer, Map<JsonScalar, IndexBucket<K>>> byTokenizer : buckets.entrySet()) {
            for (int i = 0; i < leaves.size(); i++) {
                JsonScalar token = byTokenizer.getKey().token(leaves.get(i).value());
                IndexBucket<K> bucket =
                        token == null ? null : byTokenizer.getValue().get(token);
                if (bucket != null) {
                    found.add(bucket);
                }
            }
        }
    }
}
