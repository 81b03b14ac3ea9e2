package io.piececast.flink;

import io.piececast.ConfigException;
import io.piececast.FeedReader;
import io.piececast.InvalidTokenException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** Reads and checks feeds' tokens. No message quotes one, since Flink shows a task's failure to all who see the job. */
final class TokenValidator {
    private static final int MAX_FILE_BYTES = 16 << 10;
    private static final Pattern TOKEN_START = Pattern.compile("\\s*pc\\d+_[\\w-]{20}");

    private TokenValidator() {}

    static boolean looksLikeToken(String text) {
        return TOKEN_START.matcher(text).lookingAt();
    }

    static String checkFeedToken(String token, String source) {
        boolean isFeedToken;
        try {
            isFeedToken = FeedReader.isFeedToken(token);
        } catch (InvalidTokenException e) {
            throw new InvalidTokenException(source + ": " + e.getMessage());
        }
        if (!isFeedToken) {
            throw new InvalidTokenException(source + ": This is the token of a broadcast, and a side input follows a"
                    + " feed. Use feed.token(), or piececast send --watch.");
        }
        return token;
    }

    static String readTokenFile(String path, String key) {
        if (looksLikeToken(path)) {
            throw new ConfigException(key + " holds a token, where the path of a file with the token belongs.");
        }
        try (InputStream in = Files.newInputStream(Path.of(path))) {
            // A token is ASCII, so what is left out here is a byte-order mark or the other half of UTF-16.
            String text = new String(in.readNBytes(MAX_FILE_BYTES), StandardCharsets.ISO_8859_1);
            return checkFeedToken(text.replaceAll("[^!-~]", ""), path + " (" + key + ")");
        } catch (IOException | InvalidPathException e) {
            throw new ConfigException(key + " cannot be read: " + e + ". The file must be on every TaskManager.", e);
        }
    }
}
