package io.belfry.storage;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.belfry.model.StoredEnum;
import io.belfry.model.Versioned;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Pins every number that stored data depends on, so that none is changed by accident. */
class StoredCodesTest {
    private static final Path PINNED = Path.of("src/test/resources/stored-codes.txt");
    private static final List<Code> DECLARED = declared();

    private record Code(String type, int number, Versioned constant) {
        String line() {
            return type + " " + number + " " + constant + " since " + constant.since();
        }
    }

    @Test
    void theDeclaredCodesAreThePinnedOnes() throws IOException {
        assertThat(DECLARED.stream().map(Code::line))
                .as("A new code needs its line in " + PINNED + ". A released one keeps its number and version.")
                .containsExactlyInAnyOrderElementsOf(Files.readAllLines(PINNED).stream()
                        .filter(line -> !line.isEmpty() && !line.startsWith("#"))
                        .toList());
    }

    @Test
    void noNumberMeansTwoThings() {
        assertThat(DECLARED.stream().map(code -> code.type + " " + code.number)).doesNotHaveDuplicates();
    }

    @Test
    void nothingIsNewerThanTheBuild() {
        assertThat(DECLARED).allMatch(code -> code.constant.since() <= Format.VERSION);
    }

    private static List<Code> declared() {
        List<Code> codes = new ArrayList<>();
        for (Kind kind : Kind.values()) {
            codes.add(new Code("Kind", kind.prefix()[0], kind));
        }
        for (Field field : Field.values()) {
            codes.add(new Code("Field", field.tag(), field));
        }
        new ClassFileImporter()
                .withImportOption(new ImportOption.DoNotIncludeTests()).importPackages("io.belfry").stream()
                        .filter(type -> type.isAssignableTo(StoredEnum.class)
                                && type.reflect().isEnum())
                        .forEach(type -> {
                            String name = type.getName()
                                    .substring(type.getPackageName().length() + 1);
                            for (Object constant : type.reflect().getEnumConstants()) {
                                StoredEnum stored = (StoredEnum) constant;
                                codes.add(new Code(name.replace('$', '.'), stored.code(), stored));
                            }
                        });
        return codes;
    }
}
