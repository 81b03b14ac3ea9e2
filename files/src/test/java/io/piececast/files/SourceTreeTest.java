package io.piececast.files;

import static io.piececast.files.Archives.createSource;
import static io.piececast.files.Archives.listFiles;
import static io.piececast.files.Archives.pack;
import static io.piececast.files.Archives.writeFile;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@DisabledOnOs(OS.WINDOWS)
class SourceTreeTest {
    private static final List<String> FILES =
            List.of(".hidden.tmp", "build/a.tmp", "src/build/b", "src/main/build", "src/{x}");

    @TempDir
    Path workDirectory;

    private Path source;

    @BeforeEach
    void createFiles() throws IOException {
        source = workDirectory.resolve("model");
        for (String name : FILES) {
            writeFile(source, name, new byte[1]);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "*.tmp, .hidden.tmp build/a.tmp",
        "build, build/a.tmp src/build/b src/main/build",
        "build/, build/a.tmp src/build/b",
        "build/***, build/a.tmp src/build/b",
        "/build, build/a.tmp",
        "./build, build/a.tmp",
        "model/build, build/a.tmp",
        "/model/build, build/a.tmp",
        "SOURCE/build, build/a.tmp",
        "main/build, src/main/build",
        "/*/build, src/build/b",
        "src/**/build, src/main/build",
        "**/b, src/build/b",
        "[^a].tmp, ''",
        "?.t[a-z]p, build/a.tmp",
        "{x}, src/{x}",
        "model, ''",
        "uild, ''"
    })
    void aPatternExcludesWhatRsyncAndTarUsersExpect(String pattern, String excluded) throws IOException {
        List<String> expected = new ArrayList<>(FILES);
        expected.removeAll(List.of(excluded.split(" ", -1)));

        Path copy = copy(createSource(source).withExcludes(List.of(pattern.replace("SOURCE", source.toString()))));

        assertThat(listFiles(copy)).isEqualTo(expected);
    }

    @Test
    void anExcludedEntryIsNeitherCheckedNorWatched() throws IOException {
        SourceTree tree = createSource(source).withExcludes(List.of("*.tmp"));
        SourceTree.SourceState before = tree.readState();

        Files.createSymbolicLink(source.resolve("exit.tmp"), Path.of(".."));
        writeFile(source, "build/a.tmp", new byte[2]);

        assertThat(tree.readState()).isEqualTo(before);
        assertThatThrownBy(() -> tree.withExcludes(List.of("[a"))).hasMessageContaining("'[a' is invalid");
        assertThatThrownBy(() -> tree.withExcludes(List.of("/"))).hasMessageContaining("names no entry");
    }

    @Test
    void severalPathsArriveInOneDirectory() throws IOException {
        Path file = writeFile(workDirectory, "elsewhere/notes", new byte[3]);
        Files.createSymbolicLink(source.resolve("src/notes"), file);
        Path[] paths = {source.resolve("src"), file, source.resolve(".hidden.tmp"), file};

        Path copy = copy(createSource(paths).withExcludes(List.of("*.tmp", "/src/build")));

        assertThat(copy).hasFileName("files");
        assertThat(listFiles(copy)).containsExactly("notes", "src/main/build", "src/notes", "src/{x}");
        assertThat(Files.readSymbolicLink(copy.resolve("src/notes"))).hasToString("../notes");
        assertThat(pack(createSource(file, source))).isEqualTo(pack(createSource(source, file)));
        assertThat(copy(createSource(paths).withName("release"))).hasFileName("release");
    }

    @Test
    void equalNamesAMissingPathAndAnInvalidNameAreRejected() {
        assertThatThrownBy(() -> pack(createSource(source.resolve("build"), source.resolve("src/build"))))
                .hasMessageContaining("src/build has the same name as");
        assertThatThrownBy(() -> pack(createSource(source, source.resolve("absent"))))
                .hasMessageContaining("absent does not exist");
        assertThatThrownBy(() -> createSource(source).withName("../x")).hasMessageContaining("is not a file name");
    }

    private Path copy(SourceTree tree) throws IOException {
        return Archives.extract(pack(tree), Files.createTempDirectory(workDirectory, "out"))
                .getRoot();
    }
}
