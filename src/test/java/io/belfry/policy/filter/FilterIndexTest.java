package io.belfry.policy.filter;

import static io.belfry.policy.filter.FilterScope.MESSAGE_BODY;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FilterIndexTest {
    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void agreesWithTryingEveryPolicyThroughPutsAndRemovals(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        RandomDocuments documents = new RandomDocuments(seed, true);
        FilterIndex<Integer> index = new FilterIndex<>();
        Map<Integer, FilterPolicy> policies = new HashMap<>();
        for (int step = 0; step < 1500; step++) {
            int key = random.nextInt(60);
            if (random.nextInt(4) == 0) {
                policies.remove(key);
                index.remove(key);
            } else {
                policies.put(
                        key,
                        switch (random.nextInt(8)) {
                            case 0 -> null;
                            case 1, 2, 3 -> Samples.onAttributes(documents.flatPolicy());
                            default -> Samples.onBody(documents.bodyPolicy());
                        });
                index.put(key, policies.get(key));
            }
            FilterInput message = documents.message();
            List<Integer> expected = policies.keySet().stream()
                    .filter(k -> policies.get(k) == null || policies.get(k).matches(message))
                    .sorted()
                    .toList();
            assertThat(index.matching(message).stream().sorted().toList())
                    .as("step %d", step)
                    .isEqualTo(expected);
            assertThat(index.size()).isEqualTo(policies.size());
        }
    }

    @Test
    void readersGetAKeyExactlyOnceWhileItsPolicyIsReplaced() {
        List<FilterPolicy> policies = Arrays.asList(
                null,
                Samples.onBody("{'a':[1]}"),
                Samples.onBody("{'b':[{'prefix':'x'}]}"),
                Samples.onBody("{'$or':[{'a':[1]},{'b':['xy']}]}"),
                Samples.onBody("{'c':[{'exists':false}]}"));
        FilterIndex<String> index = new FilterIndex<>();
        index.put("key", null);
        AtomicBoolean reading = new AtomicBoolean(true);
        CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> {
            SplittableRandom random = new SplittableRandom(5);
            while (reading.get()) {
                index.put("key", policies.get(random.nextInt(policies.size())));
            }
        });

        Set<List<String>> answers = new HashSet<>();
        FilterInput message = Samples.body("{'a':1,'b':'xy'}");
        try {
            for (int i = 0; i < 200_000; i++) {
                answers.add(index.matching(message));
            }
        } finally {
            reading.set(false);
            writer.join();
        }

        assertThat(answers).containsExactly(List.of("key"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'event':['order'],'id':['t#']}                     | 't77'
            {'id':['t#'],'event':[{'prefix':'ord'}]}            | 't77'
            {'event':['order'],'id':[{'prefix':'t#-'}]}         | 't77-a'
            {'event':[{'exists':true}],'id':[{'suffix':'-#'}]}  | 'a-77'
            {'id':[{'equals-ignore-case':'T#'}]}                | 't77'
            {'id':[{'wildcard':'*-#.png'}]}                     | 'a-77.png'
            {'id':[{'numeric':['>=',#,'<',#.5]}]}               | 77.25
            {'id':[{'cidr':'2001:#::/32'}]}                     | '2001:77::1'
            {'event':['order'],'id':{'k#':[{'exists':true}]}}   | {'k77':1}
            {'event':['order'],'$or':[{'id':[#]},{'alt':[#]}]}  | 77
            """)
    void triesOnlyAFewOfManySimilarPolicies(String template, String id) {
        SlotTree<Integer> tree = new SlotTree<>();
        for (int i = 0; i < 1000; i++) {
            FilterPolicy policy = Samples.onBody(template.replace("#", Integer.toString(i)));
            IndexEntry<Integer> entry = new IndexEntry<>(i, policy, SlotChooser.choose(policy, tree));
            entry.slots.forEach(slot -> tree.add(slot, entry));
        }

        Set<IndexBucket<Integer>> visited = new HashSet<>();
        tree.collect(Samples.body("{'event':'order','id':" + id + "}").fields(MESSAGE_BODY), visited);

        assertThat(visited.stream().mapToInt(IndexBucket::size).sum()).isBetween(1, 8);
    }
}
