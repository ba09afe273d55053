package io.belfry.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.type.TypeFactory;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.belfry.broker.shard.Shard;
import java.lang.reflect.RecordComponent;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** On one machine a remote step never leaves memory, so a field that cannot travel would fail only in a cluster. */
class RemoteStepsTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("io.belfry");
    private static final Set<Class<?>> PLAIN = Set.of(
            String.class, UUID.class, Boolean.class, Integer.class, Long.class, List.class, Set.class, Map.class);

    private final Set<Class<?>> seen = new HashSet<>();
    private final Set<String> faults = new TreeSet<>();

    @Test
    void everyStepAndItsAnswerIsPlainData() {
        List<Class<?>> steps = recordsThatAre(Shard.Step.class);
        for (Class<?> step : steps) {
            JavaType type = TypeFactory.defaultInstance().constructType(step);
            visit(type, step.getName());
            visit(type.findTypeParameters(Shard.Step.class)[0], step.getName());
        }
        assertThat(steps).hasSizeGreaterThan(10);
        assertThat(faults).isEmpty();
    }

    private void visit(JavaType type, String path) {
        Class<?> raw = type.getRawClass();
        type.getBindings().getTypeParameters().forEach(parameter -> visit(parameter, path));
        if (raw.isArray()) {
            visit(type.getContentType(), path);
        } else if (raw.isPrimitive()
                || raw.isEnum()
                || PLAIN.contains(raw)
                || PeerCodec.hasOwnForm(raw)
                || !seen.add(raw)) {
            return;
        } else if (raw.isRecord()) {
            for (RecordComponent part : raw.getRecordComponents()) {
                visit(TypeFactory.defaultInstance().constructType(part.getGenericType()), path + "." + part.getName());
            }
        } else if (raw.isInterface() && !recordsThatAre(raw).isEmpty()) {
            recordsThatAre(raw)
                    .forEach(each -> visit(TypeFactory.defaultInstance().constructType(each), path));
        } else {
            faults.add(path + " has a " + raw.getName());
        }
    }

    private static List<Class<?>> recordsThatAre(Class<?> type) {
        return PRODUCT.stream()
                .filter(each -> each.isRecord() && each.isAssignableTo(type))
                .<Class<?>>map(each -> each.reflect())
                .toList();
    }
}
