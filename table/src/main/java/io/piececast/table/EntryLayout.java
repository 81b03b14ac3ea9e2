package io.piececast.table;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** The framing of an entry: its key, and then its value. */
record EntryLayout(FieldEncoding key, FieldEncoding value) {
    static EntryLayout read(DataInput in) throws IOException {
        return new EntryLayout(new FieldEncoding(in.readInt()), new FieldEncoding(in.readInt()));
    }

    void write(DataOutput out) throws IOException {
        out.writeInt(key.width());
        out.writeInt(value.width());
    }

    /** Changes frame every value with a length, which can also mark a removal. */
    EntryLayout ofChanges() {
        return new EntryLayout(key, FieldEncoding.VARIABLE);
    }

    /** Throws unless a header's layout is this one, which its types need. */
    void checkDeclared(EntryLayout declared) throws IOException {
        if (key.width() != declared.key.width() || value.width() != declared.value.width()) {
            throw CorruptionErrors.of("its header has " + declared + ", but its types need " + this);
        }
    }
}
