package io.piececast.spark;

import com.google.common.math.Quantiles;
import io.piececast.BroadcastInfo;
import io.piececast.spark.PluginMessage.FetchReport;
import io.piececast.spark.TransferStatistics.Summary;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.apache.spark.ui.SparkUI;
import org.apache.spark.ui.SparkUITab;
import org.apache.spark.ui.UIUtils;
import org.apache.spark.ui.WebUIPage;
import org.apache.spark.util.Utils;
import scala.Function0;
import scala.Option;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;
import scala.xml.Elem;
import scala.xml.MetaData;
import scala.xml.Node;
import scala.xml.Null$;
import scala.xml.Text;
import scala.xml.TopScope$;
import scala.xml.UnprefixedAttribute;

/** The tab "Piececast" of Spark's UI. All text goes into {@link Text} nodes, which escape it. */
final class BroadcastsPage extends WebUIPage {
    private static final int MAX_ROWS = 1000;
    private static final String LEGEND = "Sources and times are those of each executor's latest fetch; times are the"
            + " median / maximum. Decoding overlaps the fetch, and its time counts from the arrival of the last piece."
            + " Broadcasts that stay on stock Spark are not listed.";

    private record Row(BroadcastInfo info, Summary summary) {}

    private record Column(String title, Function<Row, Node> renderer) {}

    private static final List<Column> COLUMNS = List.of(
            new Column("Name", row -> createTextCell(row.info().createdAt())),
            new Column("Description", row -> createTextCell(row.summary().description())),
            new Column("Size", row -> createSizeCell(row.info().size())),
            new Column("Wire Size", row -> createSizeCell(row.info().wireSize())),
            new Column("Receivers", row -> createCountCell(row.info().receivers())),
            new Column("Fetches", row -> createCountCell(row.summary().fetches().size())),
            new Column("From Driver", row -> createSourceCell(row, FetchReport::bytesFromOrigin)),
            new Column("From Peers", row -> createSourceCell(row, FetchReport::bytesFromPeers)),
            new Column("From Same Host", row -> createSourceCell(row, FetchReport::bytesFromHost)),
            new Column(
                    "Fetch Time",
                    row -> createTimeCell(row.summary().fetches().stream()
                            .map(FetchReport::elapsedNanos)
                            .toList())),
            new Column("Decode Time", row -> createTimeCell(row.summary().decodeNanos())),
            new Column(
                    "Slowest Executor",
                    row -> createTextCell(row.summary().fetches().stream()
                            .max(Comparator.comparingLong(FetchReport::elapsedNanos))
                            .map(FetchReport::executorId)
                            .orElse(""))));

    private final SparkUITab tab;
    private final SparkBroadcastService service;

    private BroadcastsPage(SparkUITab tab, SparkBroadcastService service) {
        super("");
        this.tab = tab;
        this.service = service;
    }

    /** If this throws, the UI is unchanged. */
    static void attach(SparkUI ui, SparkBroadcastService service) throws NoSuchMethodException {
        SparkInternals.requireMethod(
                UIUtils.class,
                "headerSparkPage",
                HttpServletRequest.class,
                String.class,
                Function0.class,
                SparkUITab.class,
                Option.class,
                boolean.class,
                boolean.class,
                boolean.class);
        SparkInternals.requireConcrete(BroadcastsPage.class);
        SparkUITab tab = new SparkUITab(ui, "piececast") {
            // After Spark's own tabs.
            @Override
            public int displayOrder() {
                return Integer.MAX_VALUE;
            }
        };
        tab.attachPage(new BroadcastsPage(tab, service));
        ui.attachTab(tab);
    }

    @Override
    public Seq<Node> render(HttpServletRequest request) {
        List<BroadcastInfo> broadcasts = service.manager().broadcasts().stream()
                .filter(BroadcastInfo::origin)
                .sorted(Comparator.comparingLong(info -> -info.id().number()))
                .toList();
        String heading = "Live Broadcasts (" + broadcasts.size()
                + (broadcasts.size() > MAX_ROWS ? ", only showing the latest " + MAX_ROWS : "") + ")";
        Seq<Node> content = toSeq(
                List.of(createTextElement("h4", heading), createTextElement("p", LEGEND), createTable(broadcasts)));
        return UIUtils.headerSparkPage(request, "Piececast", () -> content, tab, Option.empty(), false, false, false);
    }

    private Node createTable(List<BroadcastInfo> broadcasts) {
        Node header = createElement(
                "tr",
                COLUMNS.stream()
                        .map(column -> createTextElement("th", column.title()))
                        .toList());
        List<Node> rows = broadcasts.stream()
                .limit(MAX_ROWS)
                .map(info -> new Row(info, service.statistics().summarize(info.id())))
                .map(row -> createElement(
                        "tr",
                        COLUMNS.stream()
                                .map(column -> column.renderer().apply(row))
                                .toList()))
                .toList();
        return createElement(
                "table",
                createAttribute("class", "table table-bordered table-hover table-sm table-striped sortable"),
                List.of(createElement("thead", List.of(header)), createElement("tbody", rows)));
    }

    private static Node createSourceCell(Row row, ToLongFunction<FetchReport> source) {
        return createSizeCell(row.summary().fetches().stream().mapToLong(source).sum());
    }

    private static Node createSizeCell(long bytes) {
        return createNumberCell(Utils.bytesToString(bytes), bytes);
    }

    private static Node createCountCell(int count) {
        return createNumberCell(String.valueOf(count), count);
    }

    private static Node createTimeCell(List<Long> nanos) {
        if (nanos.isEmpty()) {
            return createNumberCell("", -1);
        }
        long maxNanos = Collections.max(nanos);
        return createNumberCell(
                formatTime((long) Quantiles.median().compute(nanos)) + " / " + formatTime(maxNanos), maxNanos);
    }

    private static String formatTime(long nanos) {
        return Utils.msDurationToString(TimeUnit.NANOSECONDS.toMillis(nanos));
    }

    private static Node createNumberCell(String text, long sortKey) {
        MetaData attributes = new UnprefixedAttribute(
                "sorttable_customkey", String.valueOf(sortKey), createAttribute("class", "text-nowrap"));
        return createElement("td", attributes, List.of(new Text(text)));
    }

    private static Node createTextCell(String text) {
        return createElement("td", createAttribute("class", "text-break"), List.of(new Text(text)));
    }

    private static Node createTextElement(String name, String text) {
        return createElement(name, List.of(new Text(text)));
    }

    private static Node createElement(String name, List<Node> children) {
        return createElement(name, Null$.MODULE$, children);
    }

    private static Node createElement(String name, MetaData attributes, List<Node> children) {
        return new Elem(null, name, attributes, TopScope$.MODULE$, false, toSeq(children));
    }

    private static MetaData createAttribute(String name, String value) {
        return new UnprefixedAttribute(name, value, Null$.MODULE$);
    }

    private static Seq<Node> toSeq(List<Node> nodes) {
        return CollectionConverters.asScala(nodes).toList();
    }
}
