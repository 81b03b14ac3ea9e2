package io.piececast.table;

/** The two parts of an entry, which support different types and have different codecs. */
enum EntryPart {
    KEY("key", "KeyCodec"),
    VALUE("value", "ValueCodec");

    final String noun;
    private final String codecInterface;

    EntryPart(String noun, String codecInterface) {
        this.noun = noun;
        this.codecInterface = codecInterface;
    }

    /** Returns the outline of a codec for {@code type}, in Java, Scala and Kotlin. */
    String describeCodec(Class<?> type) {
        String typeName = type.getSimpleName().isEmpty() || type.isArray() ? "T" : type.getSimpleName();
        return """
                Pass a %1$s for the whole %3$s to copyOf, builder or TableChanges:
                  Java:   record %2$sCodec() implements %1$s<%2$s> { public byte[] encode(%2$s %3$s) { ... } \
                public %2$s decode(byte[] bytes) { ... } }
                  Scala:  class %2$sCodec extends %1$s[%2$s] { def encode(%3$s: %2$s): Array[Byte] = ???; \
                def decode(bytes: Array[Byte]): %2$s = ??? }
                  Kotlin: class %2$sCodec : %1$s<%2$s> { override fun encode(%3$s: %2$s): ByteArray = TODO(); \
                override fun decode(bytes: ByteArray): %2$s = TODO() }""".formatted(codecInterface, typeName, noun);
    }
}
