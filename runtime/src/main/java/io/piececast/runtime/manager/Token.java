package io.piececast.runtime.manager;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.piececast.BroadcastId;
import io.piececast.InvalidTokenException;
import io.piececast.spi.Locator;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;

/**
 * A handle as one line of text: {@code pc1_}, then unpadded base64url of the factory's name, the id, the factory's
 * details and a CRC-32C of those.
 */
record Token(String factory, Locator locator) {
    private static final int VERSION = 1;
    private static final int MAX_LENGTH = 4096;
    private static final Pattern TOKEN_PATTERN = Pattern.compile("pc(\\d{1,4})_(.*)");
    private static final String ADVICE = " Copy the whole of what token() returned.";

    /** The factory name in a feed's token. No plugin can have this name. */
    private static final String FEED_FACTORY_NAME = "*";

    static Token ofFeed(Locator feed) {
        return new Token(FEED_FACTORY_NAME, feed);
    }

    boolean isFeed() {
        return factory.equals(FEED_FACTORY_NAME);
    }

    String encode() {
        byte[] name = factory.getBytes(UTF_8);
        byte[] details = locator.details();
        BroadcastId id = locator.id();
        ByteBuffer bytes = ByteBuffer.allocate(1 + name.length + 3 * Long.BYTES + details.length + Integer.BYTES);
        bytes.put((byte) name.length).put(name);
        bytes.putLong(id.manager().getMostSignificantBits())
                .putLong(id.manager().getLeastSignificantBits());
        bytes.putLong(id.number()).put(details).putInt(computeChecksum(bytes.array()));
        return "pc" + VERSION + "_" + Base64.getUrlEncoder().withoutPadding().encodeToString(bytes.array());
    }

    /** Messages never quote the text, since it holds a secret. */
    static Token decode(String text) {
        Matcher matcher = TOKEN_PATTERN.matcher(text.length() > MAX_LENGTH ? "" : TokenText.normalize(text));
        if (!matcher.matches()) {
            throw new InvalidTokenException(
                    "This is not a Piececast token, which is one short line that starts with 'pc1_'." + ADVICE);
        }
        int version = Integer.parseInt(matcher.group(1));
        if (version != VERSION) {
            throw new InvalidTokenException("This token has format " + version + ", and this Piececast reads format "
                    + VERSION + ". Use the origin's version of Piececast here.");
        }
        try {
            byte[] array = Base64.getUrlDecoder().decode(matcher.group(2));
            ByteBuffer bytes = ByteBuffer.wrap(array);
            if (bytes.getInt(array.length - Integer.BYTES) != computeChecksum(array)
                    || !Base64.getUrlEncoder()
                            .withoutPadding()
                            .encodeToString(array)
                            .equals(matcher.group(2))) {
                throw createCorruptException();
            }
            byte[] name = new byte[Byte.toUnsignedInt(bytes.get())];
            bytes.get(name);
            BroadcastId id = new BroadcastId(new UUID(bytes.getLong(), bytes.getLong()), bytes.getLong());
            byte[] details = Arrays.copyOfRange(array, bytes.position(), array.length - Integer.BYTES);
            return new Token(new String(name, UTF_8), new Locator(id, details));
        } catch (IllegalArgumentException | IndexOutOfBoundsException | BufferUnderflowException e) {
            throw createCorruptException();
        }
    }

    private static InvalidTokenException createCorruptException() {
        return new InvalidTokenException("This token is corrupt: it was truncated or modified." + ADVICE);
    }

    private static int computeChecksum(byte[] bytes) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, 0, bytes.length - Integer.BYTES);
        return (int) crc.getValue();
    }
}
