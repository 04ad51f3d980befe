package dev.outboxcdc.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DistributionIT {

    private static final Path BASH = Path.of("bash");

    @TempDir
    static Path folder;

    private static Path home;
    private static Path link;

    @BeforeAll
    static void unpackUnderAPathWithSpacesAndLinkToIt() throws Exception {
        Path parent = Files.createDirectories(folder.resolve("my tools/bin"));
        run(
                BASH,
                Map.of(),
                "-c",
                "tar -xzf \"$1\"/outbox-cli/target/outbox-*.tar.gz -C \"$2\"",
                "-",
                Launched.ROOT.toString(),
                parent.toString());
        try (Stream<Path> unpacked = Files.list(parent)) {
            home = unpacked.reduce((one, another) -> {
                        throw new AssertionError("The archive holds more than one folder");
                    })
                    .orElseThrow();
        }
        link = Files.createSymbolicLink(folder.resolve("outbox"), folder.relativize(home.resolve("bin/outbox")));
    }

    @Test
    void runsWithItsExampleConfiguration() throws Exception {
        assertThat(run(
                        link,
                        Map.of(),
                        "migrate",
                        "--print",
                        "--config",
                        home.resolve("conf/outbox.conf").toString()))
                .contains("CREATE TABLE outbox.events");
    }

    @Test
    void theUsersJvmOptionsWinAndStayOffStandardOutput() throws Exception {
        Map<String, String> options = Map.of("OUTBOX_JAVA_OPTS", "-Xmx64m -XX:+UseG1GC -XX:+PrintCommandLineFlags");
        try (Launched command = new Launched(link, options, "--version")) {
            assertThat(command.awaitExit()).as(command.err()).isZero();
            assertThat(command.out()).isEqualTo(home.getFileName().toString().replaceFirst("-", " ") + "\n");
            assertThat(command.err()).contains("MaxHeapSize=67108864", "+UseG1GC");
        }
    }

    @Test
    void argumentsOutsideAsciiSurviveTheCLocale() throws Exception {
        try (Launched command = new Launched(
                BASH, Map.of("LC_ALL", "C"), "-c", "exec \"$0\" status --config $'\\xc3\\xa9.conf'", link.toString())) {
            assertThat(command.awaitExit()).isEqualTo(2);
            assertThat(command.err()).contains("é.conf");
        }
    }

    @Test
    void bashCompletesSubcommands() throws Exception {
        // compopt works only at a prompt.
        String complete = "source \"$0\"; COMP_WORDS=(outbox parked di); COMP_CWORD=2; COMP_LINE='outbox parked di';"
                + " compopt() { :; }; _complete_outbox; echo \"${COMPREPLY[@]}\"";

        assertThat(run(
                        BASH,
                        Map.of(),
                        "-c",
                        complete,
                        home.resolve("completion/outbox.bash").toString()))
                .isEqualTo("discard\n");
    }

    /** Returns the output of a program that must succeed, and warn of nothing. */
    private static String run(Path program, Map<String, String> environment, String... arguments)
            throws IOException, InterruptedException {
        try (Launched command = new Launched(program, environment, arguments)) {
            assertThat(command.awaitExit()).as(command.err()).isZero();
            assertThat(command.err()).isEmpty();
            return command.out();
        }
    }
}
