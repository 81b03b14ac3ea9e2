package io.piececast.runtime.manager;

/** Normalizes the text of a token, for every entry point that accepts one. */
public final class TokenText {
    /** Straight and typographic quotes, no-break and zero-width spaces, and a byte-order mark, intact or misdecoded. */
    private static final String IGNORED = "\"'`\u2018\u2019\u201C\u201D\u00A0\u200B\uFEFF\uFFFD";

    private TokenText() {}

    /** Removes what shells, mail and editors add: quotes, white space and control characters. No token contains any. */
    public static String normalize(String text) {
        StringBuilder normalized = new StringBuilder(text.length());
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c > ' ' && IGNORED.indexOf(c) < 0) {
                normalized.append(c);
            }
        }
        return normalized.toString();
    }
}
