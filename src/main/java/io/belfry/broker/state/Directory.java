package io.belfry.broker.state;

import io.belfry.model.Arn;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** An index by ARN of queues, topics or KMS keys. Shards update it after each commit, and any thread may read it. */
public final class Directory<V> {
    private final Map<Arn, V> byArn;
    private final ConcurrentNavigableMap<String, V> sorted;
    /** The map's keys are the ARN that a view refers to, a space, and the view's own ARN. */
    private final ConcurrentNavigableMap<String, V> referring;

    private final Function<V, @Nullable Arn> reference;
    private final boolean takesChanges;

    /**
     * @param reference gives the resource that a view refers to, such as a dead-letter queue, for {@link #referringTo}
     */
    public Directory(Function<V, @Nullable Arn> reference) {
        this.byArn = new ConcurrentHashMap<>();
        this.sorted = new ConcurrentSkipListMap<>();
        this.referring = new ConcurrentSkipListMap<>();
        this.reference = reference;
        this.takesChanges = true;
    }

    private Directory(Directory<V> shown) {
        this.byArn = shown.byArn;
        this.sorted = shown.sorted;
        this.referring = shown.referring;
        this.reference = shown.reference;
        this.takesChanges = false;
    }

    /**
     * Returns a directory that shows the same entries and ignores writes. In a cluster, changes come from the
     * changelog.
     */
    public Directory<V> ignoringChanges() {
        return new Directory<>(this);
    }

    public @Nullable V get(Arn arn) {
        return byArn.get(arn);
    }

    public void put(Arn arn, V view) {
        if (!takesChanges) {
            return;
        }
        Arn before = referenceOf(byArn.put(arn, view));
        sorted.put(arn.toString(), view);
        Arn target = referenceOf(view);
        if (target != null) {
            referring.put(target + " " + arn, view);
        }
        if (before != null && !before.equals(target)) {
            referring.remove(before + " " + arn);
        }
    }

    public void remove(Arn arn) {
        if (!takesChanges) {
            return;
        }
        Arn target = referenceOf(byArn.remove(arn));
        sorted.remove(arn.toString());
        if (target != null) {
            referring.remove(target + " " + arn);
        }
    }

    /** Removes the entries that a reloaded shard no longer has. */
    public void removeIf(Predicate<Arn> gone) {
        byArn.keySet().stream().filter(gone).forEach(this::remove);
    }

    /** The views whose ARN starts with the prefix, in order, from the ARN {@code from} on. */
    public Collection<V> list(String prefix, String from) {
        return range(sorted, prefix, from);
    }

    /** The views that refer to the target, in order, from the ARN {@code from} on. */
    public Collection<V> referringTo(Arn target, String from) {
        return range(referring, target + " ", target + " " + from);
    }

    private @Nullable Arn referenceOf(@Nullable V view) {
        return view == null ? null : reference.apply(view);
    }

    private static <V> Collection<V> range(NavigableMap<String, V> sorted, String prefix, String from) {
        String end = prefix + Character.MAX_VALUE;
        String start = from.compareTo(prefix) > 0 ? from : prefix;
        return start.compareTo(end) > 0 ? List.of() : sorted.subMap(start, end).values();
    }
}
