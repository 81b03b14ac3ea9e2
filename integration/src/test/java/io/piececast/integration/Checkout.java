package io.piececast.integration;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.w3c.dom.NodeList;
import org.xml.sax.SAXException;

/** The build that is under test. */
final class Checkout {
    static final Path ROOT = Path.of("..").toAbsolutePath().normalize();
    static final String VERSION = System.getProperty("build.version");
    static final String JAVA_EXECUTABLE =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    /** What the consumer project's {@code Uses} prints for a plugin that works. */
    static final String USES_OUTPUT = "country1 country2 weights first second";

    private Checkout() {}

    static Path getJar(String module) {
        return ROOT.resolve(module).resolve("target").resolve("piececast-" + module + "-" + VERSION + ".jar");
    }

    /** Returns the modules that the BOM lists. */
    static List<String> listLibraries() throws IOException {
        return readElements("bom/pom.xml", "artifactId").stream()
                .skip(1)
                .map(name -> name.replace("piececast-", ""))
                .toList();
    }

    static List<String> readElements(String pom, String tag) throws IOException {
        try {
            NodeList nodes = DocumentBuilderFactory.newInstance()
                    .newDocumentBuilder()
                    .parse(ROOT.resolve(pom).toFile())
                    .getElementsByTagName(tag);
            return IntStream.range(0, nodes.getLength())
                    .mapToObj(i -> nodes.item(i).getTextContent())
                    .toList();
        } catch (ParserConfigurationException | SAXException e) {
            throw new IOException(e);
        }
    }
}
