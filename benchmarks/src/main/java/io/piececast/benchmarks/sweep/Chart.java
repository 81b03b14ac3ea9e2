package io.piececast.benchmarks.sweep;

import io.piececast.benchmarks.BenchmarkReport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Draws a ranking on a logarithmic scale: a bar from 1 x to each warm speed-up, and a dot at each first one. */
final class Chart {
    private static final int WIDTH = 980;
    private static final int LEFT_MARGIN = 300;
    private static final int PLOT_WIDTH = 500;
    private static final int TOP_MARGIN = 72;
    private static final int ROW_HEIGHT = 17;

    private final StringBuilder svg = new StringBuilder();
    private final List<Ranking.RankingRow> lines;
    private final int minExponent;
    private final int maxExponent;

    private Chart(List<Ranking.RankingRow> lines) {
        this.lines = lines;
        var exponents = lines.stream()
                .flatMap(line -> Stream.of(line.first(), line.warm()))
                .mapToDouble(timing -> log2(timing.speedUp()))
                .filter(Double::isFinite)
                .summaryStatistics();
        minExponent = (int) Math.floor(Math.min(0, exponents.getMin()));
        maxExponent = (int) Math.ceil(Math.max(2, exponents.getMax()));
    }

    static void write(Ranking ranking, Path file, BenchmarkReport report) {
        try {
            Files.writeString(file, draw(ranking));
        } catch (IOException e) {
            report.addNote("The chart could not be written: " + e);
        }
    }

    static String draw(Ranking ranking) {
        return new Chart(ranking.selectAgainstSpark(Ranking.RankingRow::getRanked))
                .draw(
                        ranking.getGeometricMean(Ranking.SWEEP_PREFIX, Ranking.RankingRow::first),
                        ranking.getGeometricMean(Ranking.SWEEP_PREFIX, Ranking.RankingRow::warm));
    }

    private String draw(double firstMean, double warmMean) {
        int bottom = TOP_MARGIN + ROW_HEIGHT * lines.size();
        appendElement(
                "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d' width='%d' font-family='sans-serif' font-size='12'>",
                WIDTH, bottom + 16, WIDTH);
        appendElement("<rect width='100%%' height='100%%' fill='white'/>");
        appendElement(
                "<text x='16' y='22' font-size='15' font-weight='bold'>Speed over the better Spark: geometric mean of the sweep's cases %s</text>",
                formatRatios(firstMean, warmMean));
        appendElement(
                "<text x='16' y='42' fill='#555'>Logarithmic scale. Dots are first broadcasts, and bars warm ones. Pale bars are bound by the processor.</text>");
        for (int exponent = minExponent; exponent <= maxExponent; exponent++) {
            appendElement(
                    "<path d='M%d %dV%d' stroke='%s'/>",
                    toX(exponent), TOP_MARGIN - 4, bottom, exponent == 0 ? "#333" : "#ddd");
            appendElement(
                    "<text x='%d' y='%d' text-anchor='middle' fill='#555'>%s x</text>",
                    toX(exponent),
                    TOP_MARGIN - 9,
                    exponent < 0 ? "1/" + (1L << -exponent) : String.valueOf(1L << exponent));
        }
        for (int i = 0; i < lines.size(); i++) {
            drawBar(lines.get(lines.size() - 1 - i), TOP_MARGIN + ROW_HEIGHT * i);
        }
        return svg + "</svg>\n";
    }

    private void drawBar(Ranking.RankingRow line, int y) {
        Timing first = line.first();
        Timing warm = line.warm();
        int right = toX(0);
        appendElement("<text x='%d' y='%d' text-anchor='end'>%s</text>", LEFT_MARGIN - 8, y + 12, line.label());
        if (Double.isFinite(warm.speedUp())) {
            int end = toX(log2(warm.speedUp()));
            appendElement(
                    "<rect x='%d' y='%d' width='%d' height='12' fill='%s' opacity='%s'/>",
                    Math.min(end, toX(0)),
                    y + 2,
                    Math.abs(end - toX(0)),
                    warm.speedUp() < 1 ? "#c8401e" : "#1f66ad",
                    warm.isCpuBound() ? "0.45" : "1");
            right = Math.max(right, end);
        }
        if (Double.isFinite(first.speedUp())) {
            int center = toX(log2(first.speedUp()));
            appendElement("<circle cx='%d' cy='%d' r='4' fill='#222' stroke='white'/>", center, y + 8);
            right = Math.max(right, center + 4);
        }
        appendElement(
                "<text x='%d' y='%d'>%s</text>", right + 5, y + 12, formatRatios(first.speedUp(), warm.speedUp()));
    }

    /** Leaves out a ratio that is NaN. */
    private static String formatRatios(double first, double warm) {
        return Stream.of(
                        Double.isFinite(first) ? Ranking.formatRatio(first) + " first" : "",
                        Double.isFinite(warm) ? Ranking.formatRatio(warm) + " warm" : "")
                .filter(text -> !text.isEmpty())
                .collect(Collectors.joining(", "));
    }

    private int toX(double exponent) {
        return LEFT_MARGIN + (int) Math.round(PLOT_WIDTH * (exponent - minExponent) / (maxExponent - minExponent));
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private void appendElement(String format, Object... arguments) {
        svg.append(String.format(Locale.ROOT, format, arguments)).append('\n');
    }

    private static double log2(double value) {
        return Math.log(value) / Math.log(2);
    }
}
