package io.piececast.integration.stored;

import io.piececast.BroadcastManager;
import io.piececast.Feed;
import io.piececast.FeedReader;
import io.piececast.table.BroadcastTable;
import io.piececast.table.TableChanges;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Writes the fixtures with the release on the class path. The README beside the fixtures has the command. */
final class FixtureWriter {
    private final Path outputDirectory;
    private final Path storeDirectory;

    private FixtureWriter(Path outputDirectory, Path storeDirectory) {
        this.outputDirectory = outputDirectory;
        this.storeDirectory = storeDirectory;
    }

    public static void main(String[] arguments) throws IOException {
        FixtureWriter writer = new FixtureWriter(Path.of(arguments[0]), Path.of(arguments[1]));
        writer.writeTables();
        writer.writeTableWithOverlay();
        for (int port : StoredSamples.FEED_PORTS) {
            writer.writeFeedHandles(port);
        }
    }

    private void writeTables() throws IOException {
        writeObject("table-empty", BroadcastTable.copyOf(Map.of()));
        writeObject("table-longs", BroadcastTable.copyOf(StoredSamples.LONGS));
        writeObject("table-doubles", BroadcastTable.copyOf(StoredSamples.DOUBLES));
        writeObject("table-floats", BroadcastTable.copyOf(StoredSamples.FLOATS));
        writeObject("table-strings", BroadcastTable.copyOf(StoredSamples.STRINGS));
        writeObject("table-arrays", BroadcastTable.copyOf(StoredSamples.ARRAYS));
        writeObject("table-fixed-records", BroadcastTable.copyOf(StoredSamples.FIXED_RECORDS));
        writeObject("table-nested-records", BroadcastTable.copyOf(StoredSamples.NESTED_RECORDS));
        writeObject("table-enums", BroadcastTable.copyOf(StoredSamples.ENUMS));
        writeObject("table-booleans", BroadcastTable.copyOf(StoredSamples.BOOLEANS));
        writeObject("table-integers", BroadcastTable.copyOf(StoredSamples.INTEGERS));
        writeObject("table-uuids", BroadcastTable.copyOf(StoredSamples.UUIDS));
        writeObject("table-bytes", BroadcastTable.copyOf(StoredSamples.BYTES));
        writeObject("table-every-type", BroadcastTable.copyOf(StoredSamples.EVERY_TYPE));
        writeObject("table-codec", BroadcastTable.copyOf(StoredSamples.DURATIONS, new StoredSamples.DurationCodec()));
    }

    private void writeTableWithOverlay() throws IOException {
        try (BroadcastManager manager = StoredSamples.openPublisher(StoredSamples.FEED_PORTS.get(0), storeDirectory)) {
            Feed<BroadcastTable<String, Long>> feed = manager.feed(StoredSamples.FEED_NAME);
            FeedReader<Object> reader = manager.follow(feed.token());
            reader.await(feed.publish(BroadcastTable.copyOf(StoredSamples.FEED_BASE)));
            TableChanges<String, Long> changes = new TableChanges<String, Long>()
                    .put("Oslo", 717_710L)
                    .put("Bodø", 4L)
                    .remove("Atlantis");
            writeObject("table-overlay", reader.await(feed.publishChange(changes)));
        }
    }

    private void writeFeedHandles(int port) throws IOException {
        try (BroadcastManager manager = StoredSamples.openPublisher(port, storeDirectory)) {
            String token = manager.feed(StoredSamples.FEED_NAME).token();
            FeedReader<Map<String, Long>> reader = manager.follow(token);
            Files.writeString(outputDirectory.resolve("token-" + port + ".txt"), token + "\n");
            writeObject("reader-" + port, reader);
            writeObject(
                    "reader-with-set-up-" + port,
                    reader.withSetUp(StoredSamples.SET_UP_NAME, new StoredSamples.CountEntries()));
        }
    }

    private void writeObject(String name, Object value) throws IOException {
        try (ObjectOutputStream out =
                new ObjectOutputStream(Files.newOutputStream(outputDirectory.resolve(name + ".ser")))) {
            out.writeObject(value);
        }
    }
}
