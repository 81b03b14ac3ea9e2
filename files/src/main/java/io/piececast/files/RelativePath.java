package io.piececast.files;

import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A relative path in which every {@code ..} precedes every name. If no link of this form points above a tree's root, no
 * chain of links can. That would not hold if {@code ..} could follow a name.
 *
 * @param parentCount the number of leading {@code ..} elements
 * @param names encoded by {@link FileNameCodec}
 */
record RelativePath(int parentCount, List<String> names) {
    static final RelativePath NONE = new RelativePath(0, List.of());

    /** Returns empty if {@code path} is absolute, or has {@code ..} after a name. */
    static Optional<RelativePath> of(Path path) {
        if (path.getRoot() != null) {
            return Optional.empty();
        }
        int parentCount = 0;
        List<String> names = new ArrayList<>();
        for (Path part : path) {
            String name = FileNameCodec.encode(part);
            if (name.equals("..")) {
                if (!names.isEmpty()) {
                    return Optional.empty();
                }
                parentCount++;
            } else if (!name.isEmpty() && !name.equals(".")) {
                names.add(name);
            }
        }
        return Optional.of(new RelativePath(parentCount, names));
    }

    static RelativePath read(ByteBuffer in) {
        int parentCount = in.getChar();
        String names = FileNameCodec.read(in);
        return new RelativePath(parentCount, names.isEmpty() ? List.of() : List.of(names.split("/", -1)));
    }

    /** Writes {@code parentCount} (16 bits), and then the names as one, joined by slashes. */
    void write(DataOutput out) throws IOException {
        out.writeShort(parentCount);
        FileNameCodec.write(String.join("/", names), out);
    }

    Path toPath() throws IOException {
        Path path = Path.of("../".repeat(parentCount));
        for (String name : names) {
            path = path.resolve(FileNameCodec.decode(name));
        }
        return parentCount == 0 && names.isEmpty() ? Path.of(".") : path;
    }
}
