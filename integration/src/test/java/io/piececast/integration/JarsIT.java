package io.piececast.integration;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class JarsIT {
    @Test
    void theBomListsEveryLibraryAtThisVersion() throws IOException {
        List<String> libraries = new ArrayList<>(Checkout.readElements("pom.xml", "module"));
        libraries.removeAll(List.of("bom", "cli", "examples", "benchmarks", "integration"));
        assertThat(Checkout.listLibraries()).as("bom/pom.xml").containsExactlyInAnyOrderElementsOf(libraries);
        assertThat(Checkout.readElements("bom/pom.xml", "version"))
                .containsOnly(Checkout.VERSION, "${project.version}");
    }

    @Test
    void everyJarHasAModuleNameAndNoSplitPackage() throws IOException {
        List<String> packages = new ArrayList<>();
        for (String library : Checkout.listLibraries()) {
            ModuleDescriptor module = ModuleFinder.of(Checkout.getJar(library))
                    .findAll()
                    .iterator()
                    .next()
                    .descriptor();
            assertThat(module.name())
                    .isEqualTo(library.equals("api") ? "io.piececast" : "io.piececast." + library.replace('-', '.'));
            packages.addAll(module.packages());
        }
        assertThat(packages).doesNotHaveDuplicates();
    }
}
