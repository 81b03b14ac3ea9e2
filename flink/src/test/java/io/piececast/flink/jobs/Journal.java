package io.piececast.flink.jobs;

import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;

/** A file to which a job's processes append what they do, and which the test reads. */
public record Journal(String file) implements Serializable {
    /** One line. {@code records} counts what the subtask had seen before, restored state included. */
    public record JournalEntry(String kind, String label, long pid, int subtask, long records) {}

    public static Journal in(Path directory) throws IOException {
        return new Journal(Files.createTempFile(directory, "journal", ".txt").toString());
    }

    public void add(String kind, String label, int subtask, long records) {
        String line = kind + " " + label + " " + ProcessHandle.current().pid() + " " + subtask + " " + records + "\n";
        try {
            Files.writeString(Path.of(file), line, StandardOpenOption.APPEND);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public List<JournalEntry> entries(String kind) throws IOException {
        String text = Files.readString(Path.of(file));
        return text.substring(0, text.lastIndexOf('\n') + 1)
                .lines()
                .map(line -> line.split(" ", -1))
                .map(fields -> new JournalEntry(
                        fields[0],
                        fields[1],
                        Long.parseLong(fields[2]),
                        Integer.parseInt(fields[3]),
                        Long.parseLong(fields[4])))
                .filter(entry -> entry.kind().equals(kind))
                .toList();
    }

    public List<JournalEntry> entries(String kind, String label) throws IOException {
        return entries(kind).stream()
                .filter(entry -> entry.label().equals(label))
                .toList();
    }
}
