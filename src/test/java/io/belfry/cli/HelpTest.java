package io.belfry.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;

class HelpTest {
    private static final Pattern WORD = Pattern.compile("'[^']*'|\\S+");

    static Stream<String> commands() {
        return withDescendants(root()).map(command -> command.getCommandSpec().qualifiedName());
    }

    @ParameterizedTest
    @MethodSource("commands")
    void describesItselfAndEveryArgument(String name) {
        CommandLine command = withDescendants(root())
                .filter(each -> each.getCommandSpec().qualifiedName().equals(name))
                .findAny()
                .orElseThrow();
        CommandSpec spec = command.getCommandSpec();
        String help = command.getUsageMessage(CommandLine.Help.Ansi.OFF);

        assertThat(String.join(" ", spec.usageMessage().description())).isNotBlank();
        if (spec.parent() != null) {
            // A command without a description inherits one.
            assertThat(spec.usageMessage().description())
                    .isNotEqualTo(spec.parent().usageMessage().description());
        }
        for (ArgSpec argument : spec.args()) {
            assertThat(String.join(" ", argument.description()))
                    .as("%s", argument)
                    .endsWith(".");
        }
        spec.options().stream()
                .filter(option -> !option.usageHelp() && !option.versionHelp())
                .forEach(option -> assertThat(help).contains(option.longestName()));
        // The layout may break a line inside a word, after a full stop.
        for (String line : spec.usageMessage().description()) {
            assertThat(help).contains(line.replace("%n", "").split(" ", -1));
        }
        String[] words = name.split(" ", -1);
        assertThat(withDescendants(Main.commandLine(variable -> null, Arrays.copyOfRange(words, 1, words.length)))
                        .filter(each -> each.getCommandSpec().qualifiedName().equals(name))
                        .map(each -> each.getUsageMessage(CommandLine.Help.Ansi.OFF)))
                .as("when it is the only command that is loaded")
                .contains(help);
        assertThat(help.lines()).containsAll(List.of(spec.usageMessage().footer()));
        assertThat(help.lines()).allSatisfy(line -> assertThat(line).hasSizeLessThanOrEqualTo(80));
    }

    @Test
    void everyExampleParses() {
        List<String> examples = withDescendants(root())
                .flatMap(command ->
                        Stream.of(command.getCommandSpec().usageMessage().footer()))
                .filter(line -> line.startsWith("  belfry "))
                .toList();

        assertThat(examples)
                .isNotEmpty()
                .allSatisfy(example -> root().parseArgs(WORD.matcher(example.split(" [>#]", -1)[0])
                        .results()
                        .skip(1)
                        .map(word -> word.group().replace("'", ""))
                        .toArray(String[]::new)));
    }

    @Test
    void theFirstPageListsEveryCommand() {
        String page = errorsOf();

        assertThat(root().getSubcommands().keySet())
                .allSatisfy(name -> assertThat(page).contains("\n  " + name + " "));
    }

    @Test
    void aMistakeGetsItsReasonAndAPointer() {
        assertThat(errorsOf("trace").lines())
                .containsExactly("belfry: Missing required parameter: 'MESSAGE_ID'", "See 'belfry trace --help'.");
        assertThat(errorsOf("serve", "--in-memroy")).contains("--in-memory");
        assertThat(errorsOf("key")).contains("revoke");
    }

    private static String errorsOf(String... arguments) {
        StringWriter errors = new StringWriter();
        assertThat(root().setErr(new PrintWriter(errors, true)).execute(arguments))
                .isEqualTo(2);
        return errors.toString();
    }

    private static CommandLine root() {
        return Main.commandLine(name -> null);
    }

    private static Stream<CommandLine> withDescendants(CommandLine command) {
        return Stream.concat(
                Stream.of(command), command.getSubcommands().values().stream().flatMap(HelpTest::withDescendants));
    }
}
