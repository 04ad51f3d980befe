package dev.outboxcdc.spring;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class GuideTest {

    private static final Pattern CODE_BLOCK = Pattern.compile("```(?:java|yaml|xml)\n(.*?)```", Pattern.DOTALL);

    @Test
    void guideShowsOnlyCodeOfTheSamples() throws IOException {
        StringBuilder samples = new StringBuilder();
        try (Stream<Path> files = Files.walk(Path.of("samples"))) {
            for (Path file : files.filter(path -> path.toString().matches(".*\\.(java|yaml|xml)"))
                    .toList()) {
                samples.append(unindented(Files.readString(file)));
            }
        }
        String guide = Files.readString(Path.of(System.getProperty("project.root"), "docs", "spring-boot.md"));

        assertThat(CODE_BLOCK.matcher(guide).results().map(block -> unindented(block.group(1))))
                .isNotEmpty()
                .allMatch(samples.toString()::contains);
    }

    private static String unindented(String code) {
        return code.lines().map(String::strip).collect(Collectors.joining("\n"));
    }
}
