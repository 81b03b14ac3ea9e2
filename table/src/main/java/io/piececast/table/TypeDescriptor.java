package io.piececast.table;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;

/**
 * Describes stored bytes without the user's classes. Types with equal descriptors have the same encoding.
 *
 * @param name a scalar's name, the class name of an enum, a record or a codec, or an array's component class name
 * @param members a record's components in stored order, a collection's element, or a map's key and value
 */
record TypeDescriptor(Kind kind, String name, List<Member> members) {
    /** Bounds the recursion over a type, which a recursive record would make endless. */
    static final int MAX_DEPTH = 32;

    static final TypeDescriptor UNKNOWN = of(Kind.UNKNOWN, "?");

    /** Serialized tables store these names. */
    enum Kind {
        SCALAR,
        ENUM,
        CODEC,
        RECORD,
        ARRAY,
        LIST,
        SET,
        MAP,
        /** An inferred type that has had only nulls. */
        UNKNOWN
    }

    record Member(String name, MemberEncoding encoding, TypeDescriptor type) {
        static Member ofElement(DataType<?> type) {
            return new Member("", MemberEncoding.PREFIXED, type.describe());
        }
    }

    static TypeDescriptor of(Kind kind, String name, Member... members) {
        return new TypeDescriptor(kind, name, List.of(members));
    }

    static TypeDescriptor read(DataInput in) throws IOException {
        return read(in, 0);
    }

    void write(DataOutput out) throws IOException {
        out.writeUTF(kind.name());
        out.writeUTF(name);
        out.writeByte(members.size());
        for (Member member : members) {
            out.writeUTF(member.name());
            out.writeInt(member.encoding().field().width());
            out.writeBoolean(member.encoding().hasNullFlag());
            member.type().write(out);
        }
    }

    TypeDescriptor memberType(int index) {
        return members.get(index).type();
    }

    @Override
    public String toString() {
        return switch (kind) {
            case SCALAR, ENUM, RECORD, UNKNOWN -> name;
            case CODEC -> "codec " + name;
            case ARRAY -> memberType(0) + "[]";
            case LIST, SET -> name + "<" + memberType(0) + ">";
            case MAP -> name + "<" + memberType(0) + ", " + memberType(1) + ">";
        };
    }

    private static TypeDescriptor read(DataInput in, int depth) throws IOException {
        if (depth > MAX_DEPTH) {
            throw CorruptionErrors.of("its types are nested more than " + MAX_DEPTH + " deep");
        }
        String kindName = in.readUTF();
        Kind kind;
        try {
            kind = Kind.valueOf(kindName);
        } catch (IllegalArgumentException _) {
            throw CorruptionErrors.of("it names the unknown kind of type " + kindName);
        }
        String name = in.readUTF();
        int memberCount = in.readUnsignedByte();
        int expectedCount = switch (kind) {
            case RECORD -> memberCount;
            case MAP -> 2;
            case ARRAY, LIST, SET -> 1;
            case SCALAR, ENUM, CODEC, UNKNOWN -> 0;
        };
        if (memberCount != expectedCount) {
            throw CorruptionErrors.of("a type of kind " + kind + " has " + memberCount + " members");
        }
        Member[] members = new Member[memberCount];
        for (int i = 0; i < memberCount; i++) {
            members[i] = new Member(
                    in.readUTF(),
                    new MemberEncoding(new FieldEncoding(in.readInt()), in.readBoolean()),
                    read(in, depth + 1));
        }
        return of(kind, name, members);
    }
}
