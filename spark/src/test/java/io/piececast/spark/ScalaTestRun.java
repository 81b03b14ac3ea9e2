package io.piececast.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.xml.parsers.DocumentBuilderFactory;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;

/**
 * The outcome of some of Spark's own suites, run with the plugin.
 *
 * @param failures the text of each case that did not pass, by its name
 */
record ScalaTestRun(int caseCount, Map<String, String> failures, String log) {
    /** {@code settings} are of the form {@code key=value}. */
    static ScalaTestRun execute(String name, List<String> settings, List<String> suites) throws Exception {
        SparkHome home = new SparkHome(name, "4.3.0", jar -> true);
        List<String> arguments = new ArrayList<>();
        settings.forEach(setting -> arguments.addAll(List.of("--conf", setting)));
        // The runner does not pass on the loader of --jars.
        arguments.addAll(List.of("--driver-class-path", SparkHome.PLUGIN.toString()));
        arguments.addAll(List.of("--class", "org.scalatest.tools.Runner", SparkHome.PLUGIN.toString()));
        suites.forEach(suite -> arguments.addAll(List.of("-s", suite)));
        arguments.addAll(List.of("-oWD", "-u", "report"));
        String log = home.submit(List.of(), arguments);

        int caseCount = 0;
        Map<String, String> failures = new HashMap<>();
        for (String suite : suites) {
            Path report = home.path().resolve("report/TEST-" + suite + ".xml");
            assertThat(report).as(log).exists();
            NodeList cases = DocumentBuilderFactory.newInstance()
                    .newDocumentBuilder()
                    .parse(report.toFile())
                    .getElementsByTagName("testcase");
            caseCount += cases.getLength();
            for (int i = 0; i < cases.getLength(); i++) {
                Element test = (Element) cases.item(i);
                if (!test.getTextContent().isBlank()
                        || test.getElementsByTagName("*").getLength() > 0) {
                    failures.put(test.getAttribute("name"), test.getTextContent());
                }
            }
        }
        return new ScalaTestRun(caseCount, failures, log);
    }
}
