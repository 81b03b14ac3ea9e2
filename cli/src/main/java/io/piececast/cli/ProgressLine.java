package io.piececast.cli;

import java.util.List;
import java.util.Locale;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import picocli.CommandLine.Help.Ansi;

/** Shows each receiver's progress: as one line that is redrawn on a terminal, and as a line a second in a pipe. */
final class ProgressLine {
    private ProgressLine() {}

    static void showUntilDone(List<ReceiverProcess> receivers) throws InterruptedException {
        boolean isTerminal = Ansi.AUTO.enabled();
        CountDownLatch done = new CountDownLatch(receivers.size());
        receivers.forEach(receiver -> receiver.onCompletion(done::countDown));
        while (!done.await(isTerminal ? 100 : 1000, TimeUnit.MILLISECONDS)) {
            System.out.print(formatLine(receivers) + (isTerminal ? "\r" : System.lineSeparator()));
            System.out.flush();
        }
        System.out.println(formatLine(receivers));
    }

    private static String formatLine(List<ReceiverProcess> receivers) {
        int width = Math.max(0, 72 / receivers.size() - 8);
        if (width == 0) {
            return formatBar(
                    receivers.stream().mapToInt(ReceiverProcess::getPercent).sum() / receivers.size(), 64);
        }
        return receivers.stream()
                .map(receiver -> formatBar(receiver.getPercent(), width))
                .collect(Collectors.joining());
    }

    static String formatBar(int percent, int width) {
        int filled = width * percent / 100;
        return String.format(Locale.ROOT, " [%s%s] %3d%%", "#".repeat(filled), ".".repeat(width - filled), percent);
    }
}
