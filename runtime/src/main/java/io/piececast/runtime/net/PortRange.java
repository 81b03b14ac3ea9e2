package io.piececast.runtime.net;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The ports from {@code first} to {@code last} inclusive, of which a listener takes the lowest that is free. */
public record PortRange(int first, int last) {
    /** Port 0, for which the operating system chooses a free one. */
    public static final PortRange EPHEMERAL = new PortRange(0, 0);

    static final int MAX_PORT = 65_535;

    /** @throws IllegalArgumentException unless {@code text} is one port, or two in ascending order with a hyphen between */
    static PortRange parse(String text) {
        Matcher matcher =
                Pattern.compile("\\+?(\\d{1,9})(?:\\h*\\p{Pd}\\h*(\\d{1,9}))?").matcher(text);
        if (!matcher.matches()) {
            throw new IllegalArgumentException("expected a port such as 7401, or a range such as 7401-7416");
        }
        int first = Integer.parseInt(matcher.group(1));
        int last = matcher.group(2) == null ? first : Integer.parseInt(matcher.group(2));
        if (first > MAX_PORT || last > MAX_PORT) {
            throw new IllegalArgumentException("expected 0 to " + MAX_PORT);
        }
        if (last < first) {
            throw new IllegalArgumentException("the last port, " + last + ", is below the first, " + first);
        }
        if (first == 0 && last != 0) {
            throw new IllegalArgumentException("a range cannot start at 0, which stands for any free port");
        }
        return new PortRange(first, last);
    }

    @Override
    public String toString() {
        return first == last ? String.valueOf(first) : first + "-" + last;
    }
}
