package io.piececast.core.serializer;

import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.util.Random;
import java.util.function.UnaryOperator;

/** Plain classes. A test changes them for a receiver by replacing names in their class files. */
@SuppressWarnings({"UnusedVariable", "UnusedMethod"}) // Serialization uses them.
final class RowSamples {
    private RowSamples() {}

    enum Colour {
        RED,
        GREEN {}
    }

    /** Has a name as long as that of Colour, so that a class file can be edited to use it instead. */
    enum Unused {}

    static class RowSuperclass implements Serializable {
        private static final long serialVersionUID = 1;

        private final short amount;
        Object label;

        RowSuperclass(Random random, Object label) {
            this.amount = (short) random.nextInt();
            this.label = label;
        }
    }

    static final class Item extends RowSuperclass {
        private static final long serialVersionUID = 0x4142434445464748L;

        private final boolean flag;
        private final byte tiny;
        private final char letter;
        private final int amount;
        private final long id;
        private final float ratio;
        private final double score;
        private final String name;
        private final Colour colour;
        private final transient int cached;
        private int hooked;

        Item(Random random, Object label, String name) {
            super(random, label);
            this.flag = random.nextBoolean();
            this.tiny = (byte) random.nextInt();
            this.letter = (char) random.nextInt();
            this.amount = random.nextInt();
            this.id = random.nextLong();
            this.ratio = Float.intBitsToFloat(random.nextInt());
            this.score = Double.longBitsToDouble(random.nextLong());
            this.name = name;
            this.colour = random.nextBoolean() ? null : random.nextBoolean() ? Colour.RED : Colour.GREEN;
            this.cached = 7;
        }

        int cached() {
            return cached;
        }

        private void readObjecx(ObjectInputStream in) throws IOException, ClassNotFoundException {
            in.defaultReadObject();
            hooked = 1 + String.valueOf(name).length();
        }
    }

    record ValidatedLocation(String name, double latitude, Object label, byte floor, char wing, boolean open)
            implements Serializable {
        ValidatedLocation {
            if ("accepted".contains("reject")) {
                throw new IllegalArgumentException("invalid location");
            }
        }
    }

    /** Returns a loader with its own copy of these classes. {@code edit} gets Latin-1 text, and hides a class with null. */
    static ClassLoader createEditingLoader(UnaryOperator<String> edit) {
        return new ClassLoader(RowSamples.class.getClassLoader()) {
            @Override
            protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                Class<?> loaded = findLoadedClass(name);
                if (loaded != null || !name.matches(".*\\.RowSamples(\\$.*)?")) {
                    return loaded != null ? loaded : super.loadClass(name, resolve);
                }
                try (InputStream in = getResourceAsStream(name.replace('.', '/') + ".class")) {
                    String text = edit.apply(new String(in.readAllBytes(), StandardCharsets.ISO_8859_1));
                    if (text == null) {
                        throw new ClassNotFoundException(name);
                    }
                    return defineClass(name, text.getBytes(StandardCharsets.ISO_8859_1), 0, text.length());
                } catch (IOException e) {
                    throw new ClassNotFoundException(name, e);
                }
            }
        };
    }
}
