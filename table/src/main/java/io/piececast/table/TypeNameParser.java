package io.piececast.table;

import static java.util.Objects.requireNonNull;

import io.piececast.table.TypeDescriptor.Kind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Reads the type names of a table that was serialized in version 1: {@code Long}, {@code codec a.Codec}, {@code enum
 * a.Tier} or {@code a.City(String name, enum a.Tier tier)}. No component of such a table has a null flag.
 */
final class TypeNameParser {
    private record ParsedType(TypeDescriptor descriptor, FieldEncoding encoding) {}

    private final String text;
    private int position;

    private TypeNameParser(String text) {
        this.text = text;
    }

    static TypeDescriptor parse(String text) throws IOException {
        return new TypeNameParser(text).readType(0).descriptor();
    }

    private ParsedType readType(int depth) throws IOException {
        if (skip("enum ")) {
            return new ParsedType(TypeDescriptor.of(Kind.ENUM, readName()), FieldEncoding.VARIABLE);
        }
        if (skip("codec ")) {
            return new ParsedType(TypeDescriptor.of(Kind.CODEC, readName()), FieldEncoding.VARIABLE);
        }
        String name = readName();
        if (depth < TypeDescriptor.MAX_DEPTH && skip("(")) {
            return readRecord(name, depth);
        }
        Class<?> builtIn = BuiltInTypes.findClass(name);
        if (builtIn == null) {
            throw CorruptionErrors.of("it names the unknown type " + text);
        }
        DataType<?> type = requireNonNull(BuiltInTypes.findByClass(builtIn));
        return new ParsedType(type.describe(), type.encoding);
    }

    private ParsedType readRecord(String name, int depth) throws IOException {
        List<TypeDescriptor.Member> members = new ArrayList<>();
        List<MemberEncoding> encodings = new ArrayList<>();
        while (!skip(")")) {
            skip(", ");
            ParsedType type = readType(depth + 1);
            skip(" ");
            encodings.add(new MemberEncoding(type.encoding(), false));
            members.add(new TypeDescriptor.Member(readName(), encodings.getLast(), type.descriptor()));
        }
        return new ParsedType(
                new TypeDescriptor(Kind.RECORD, name, List.copyOf(members)),
                MemberEncoding.getRecordEncoding(encodings));
    }

    private String readName() {
        int start = position;
        while (position < text.length() && " (),".indexOf(text.charAt(position)) < 0) {
            position++;
        }
        return text.substring(start, position);
    }

    private boolean skip(String expected) {
        boolean matches = text.startsWith(expected, position);
        position += matches ? expected.length() : 0;
        return matches;
    }
}
