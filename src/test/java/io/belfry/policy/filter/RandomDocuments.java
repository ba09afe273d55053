package io.belfry.policy.filter;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.model.MessageAttribute;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.StringJoiner;
import java.util.function.Supplier;

/** Policies and messages drawn from so small a vocabulary that they often match. */
final class RandomDocuments {
    private static final List<String> TEXTS = List.of("'ab'", "'abc'", "'AB'", "'cab'", "'b'", "'aabab'");
    private static final List<String> ADDRESSES = List.of("'10.1.2.3'", "'10.2.0.1'", "'2001:db8:0:0:0:0:0:1'");
    private static final List<String> OTHERS = List.of("-3", "0", "1", "2.5", "4", "8", "true", "false", "null");
    private static final List<String> RULES = List.of(
            "{'prefix':%s}",
            "{'suffix':%s}",
            "{'equals-ignore-case':%s}",
            "{'prefix':{'equals-ignore-case':%s}}",
            "{'suffix':{'equals-ignore-case':%s}}",
            "{'anything-but':%s}",
            "{'anything-but':[%s,'b']}",
            "{'anything-but':[1,4]}",
            "{'anything-but':{'prefix':%s}}",
            "{'anything-but':{'suffix':%s}}",
            "{'anything-but':{'equals-ignore-case':%s}}",
            "{'anything-but':{'wildcard':'a*b'}}",
            "{'wildcard':'a*b'}",
            "{'wildcard':'*ab'}",
            "{'wildcard':'*ab*'}",
            "{'numeric':['=',2.5]}",
            "{'numeric':['<',1]}",
            "{'numeric':['>=',4]}",
            "{'numeric':['>',-3,'<=',1]}",
            "{'numeric':['>=',1,'<',8]}",
            "{'cidr':'10.1.0.0/16'}",
            "{'cidr':'2001:db8:0:0:0:0:0:0/32'}");

    private final SplittableRandom random;
    private final boolean withExists;

    RandomDocuments(long seed, boolean withExists) {
        this.random = new SplittableRandom(seed);
        this.withExists = withExists;
    }

    String flatPolicy() {
        return switch (random.nextInt(3)) {
            case 0 -> "{" + condition("a") + "}";
            case 1 -> "{" + condition("a") + "," + condition("b") + "}";
            default -> "{'$or':[{" + condition("a") + "},{" + condition("b") + "}]}";
        };
    }

    String bodyPolicy() {
        return switch (random.nextInt(4)) {
            case 0 -> flatPolicy();
            case 1 -> "{'n':" + flatPolicy() + "}";
            case 2 -> "{'n':{" + condition("a") + ",'n':{" + condition("b") + "}}}";
            default -> "{" + condition("n.n.a") + "," + condition("n.b") + "}";
        };
    }

    String body() {
        return Samples.json(object(2));
    }

    FilterInput message() {
        List<MessageAttribute> attributes = new ArrayList<>();
        for (String name : List.of("a", "b", "c")) {
            if (random.nextInt(3) > 0) {
                attributes.add(new MessageAttribute.Text(name, "String.Array", Samples.json(array(this::scalar))));
            }
        }
        return new FilterInput(attributes, body().getBytes(UTF_8));
    }

    private String condition(String key) {
        return "'" + key + "':[" + Samples.joined(random.nextInt(1, 3), i -> rule()) + "]";
    }

    private String rule() {
        if (withExists && random.nextInt(6) == 0) {
            return "{'exists':" + random.nextBoolean() + "}";
        }
        return random.nextInt(4) == 0 ? scalar() : pick(RULES).replace("%s", pick(TEXTS));
    }

    private String object(int levelsBelow) {
        StringJoiner fields = new StringJoiner(",", "{", "}");
        for (String name : List.of("a", "b")) {
            if (random.nextInt(5) > 0) {
                fields.add("'" + name + "':" + (random.nextBoolean() ? scalar() : array(this::scalar)));
            }
        }
        if (levelsBelow > 0) {
            Supplier<String> inner = () -> object(levelsBelow - 1);
            fields.add("'n':" + (random.nextInt(3) == 0 ? inner.get() : array(inner)));
        }
        return fields.toString();
    }

    private String array(Supplier<String> element) {
        return "[" + Samples.joined(random.nextInt(4), i -> element.get()) + "]";
    }

    private String scalar() {
        return pick(pick(List.of(TEXTS, TEXTS, OTHERS, OTHERS, ADDRESSES)));
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
