package io.belfry.broker.kms;

import io.belfry.common.crypto.Primitives;
import io.belfry.model.Arn;
import io.belfry.model.Tags;
import io.belfry.policy.access.Policy;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A key of the built-in KMS.
 *
 * @param managed whether it is an AWS managed key, which nobody can change
 * @param versions oldest first; the last one locks, and all of them unlock
 */
public record KmsKey(
        Arn arn,
        boolean managed,
        String description,
        Policy policy,
        Tags tags,
        KmsKeyLifecycle lifecycle,
        List<Version> versions) {

    /** @param id what a lock starts with; no other key has it, built-in or outside */
    public record Version(int id, byte[] secret) {}

    /** A key without a secret, to be passed to {@link KmsKeyStore#create}. */
    public static KmsKey draft(Arn arn, boolean managed, String description, Policy policy, Tags tags) {
        return new KmsKey(arn, managed, description, policy, tags, KmsKeyLifecycle.createdAt(0), List.of());
    }

    public static KmsKey decode(RecordReader in) {
        return new KmsKey(
                in.arn(),
                in.flag(),
                in.text(),
                Policy.parse(in.text()),
                Tags.of(in.textMap()),
                KmsKeyLifecycle.read(in),
                Stream.generate(() -> new Version(in.integer(), in.bytes()))
                        .limit(in.integer())
                        .toList());
    }

    public RecordWriter encode() {
        RecordWriter out = new RecordWriter()
                .arn(arn)
                .flag(managed)
                .text(description)
                .text(policy.json())
                .textMap(tags.pairs());
        lifecycle.writeTo(out).number(versions.size());
        versions.forEach(version -> out.number(version.id).bytes(version.secret));
        return out;
    }

    public String id() {
        return KmsKeyNames.idOf(arn);
    }

    public KmsKey withDescription(String changed) {
        return new KmsKey(arn, managed, changed, policy, tags, lifecycle, versions);
    }

    public KmsKey withPolicy(Policy changed) {
        return new KmsKey(arn, managed, description, changed, tags, lifecycle, versions);
    }

    public KmsKey withTags(Tags changed) {
        return new KmsKey(arn, managed, description, policy, changed, lifecycle, versions);
    }

    public KmsKey withLifecycle(KmsKeyLifecycle changed) {
        return new KmsKey(arn, managed, description, policy, tags, changed, versions);
    }

    KmsKey withNewVersion(int id) {
        List<Version> all = new ArrayList<>(versions);
        all.add(new Version(id, Primitives.randomKey()));
        return new KmsKey(arn, managed, description, policy, tags, lifecycle, List.copyOf(all));
    }

    /** The version ids stay, so that the server can still tell that a lock is under a deleted key. */
    KmsKey destroyed() {
        List<Version> emptied = versions.stream()
                .map(version -> new Version(version.id, new byte[0]))
                .toList();
        return new KmsKey(arn, managed, "", policy, Tags.NONE, lifecycle.in(KmsKeyLifecycle.State.DELETED), emptied);
    }
}
