package io.piececast.runtime.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.piececast.config.Units;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Properties;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Reads a UTF-8 properties file, keeping the repeated keys that {@link Properties} would hide. */
final class PropertiesFile {
    private static final int MAX_BYTES = 1 << 20;
    private static final String NOT_UTF_8 = " is not UTF-8 text. Save it as UTF-8";
    private static final Pattern ESCAPE_PATTERN = Pattern.compile("\\\\(?:[\\\\:= #!]|u\\p{XDigit}{4}|$)");

    private PropertiesFile() {}

    /** Opens a file's bytes. */
    interface StreamOpener {
        InputStream open() throws IOException;
    }

    static List<ConfigEntry> read(String name, StreamOpener opener, Consumer<String> problems) {
        try (InputStream in = opener.open()) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw new IOException("it is larger than " + Units.formatSize(MAX_BYTES));
            }
            // Malformed bytes become U+FFFD, which matters only outside comments.
            String text = new String(bytes, UTF_8);
            if (text.indexOf('\0') < 0) {
                return parse(name, text.replaceFirst("^\uFEFF", ""), problems);
            }
            problems.accept(name + NOT_UTF_8);
        } catch (NoSuchFileException e) {
            problems.accept(name + " does not exist");
        } catch (IOException e) {
            problems.accept(name + " cannot be read: " + e);
        }
        return List.of();
    }

    private static List<ConfigEntry> parse(String name, String text, Consumer<String> problems) throws IOException {
        List<ConfigEntry> entries = new ArrayList<>();
        Iterator<String> lines = text.lines().iterator();
        for (int lineNumber = 1; lines.hasNext(); lineNumber++) {
            String source = name + ", line " + lineNumber;
            String line = lines.next().replaceFirst("^\\h+", "");
            if (line.startsWith("#") || line.startsWith("!")) {
                continue;
            }
            StringBuilder entry = new StringBuilder(line);
            while (line.replace("\\\\", "").endsWith("\\") && lines.hasNext()) {
                line = lines.next();
                entry.setLength(entry.length() - 1);
                entry.append(line.stripLeading());
                lineNumber++;
            }
            // Neither message quotes the entry, which may hold a secret.
            if (entry.indexOf("\uFFFD") >= 0) {
                problems.accept(source + NOT_UTF_8);
                continue;
            }
            if (ESCAPE_PATTERN.matcher(entry).replaceAll("").contains("\\")) {
                problems.accept(source + ": a single backslash starts an escape in a properties file."
                        + " Write \\\\ for a backslash, or / in a path");
                continue;
            }
            Properties parsed = new Properties();
            parsed.load(new StringReader(entry.toString()));
            parsed.forEach((key, value) ->
                    entries.add(new ConfigEntry(ConfigEntry.ConfigLayer.FILE, source, (String) key, (String) value)));
        }
        return entries;
    }
}
