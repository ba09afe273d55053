package io.belfry.api.access;

import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The access keys that a restore has disabled, since any of them may have been revoked after the backup.
 *
 * <p>A backup does not know the keys of the config file or of the environment, so those are disabled as a class. Their
 * ids replace the class when the operator first enables a key while they are declared. Keys declared after that work.
 */
record DisabledKeys(Set<String> ids, boolean allOfConfig, boolean environmentRoot) {
    static final DisabledKeys NONE = new DisabledKeys(Set.of(), false, false);

    static DisabledKeys read(RecordReader in) {
        return new DisabledKeys(
                Stream.generate(in::text).limit(in.number()).collect(Collectors.toUnmodifiableSet()),
                in.flag(),
                in.flag());
    }

    void writeTo(RecordWriter out) {
        out.number(ids.size());
        ids.stream().sorted().forEach(out::text);
        out.flag(allOfConfig).flag(environmentRoot);
    }
}
