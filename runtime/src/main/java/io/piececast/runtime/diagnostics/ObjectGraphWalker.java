package io.piececast.runtime.diagnostics;

import com.google.common.primitives.Primitives;
import io.piececast.NonBroadcastable;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Visits exactly the objects that serialization would, breadth first and without recursion. It writes one object at a
 * time and replaces each reference in it with a {@link TraversalNode}, so it inspects JDK classes with no reflection. The
 * stream's own table of replacements is the record of what was visited.
 */
final class ObjectGraphWalker extends ObjectOutputStream {
    /** The stream's placeholder for an object, which is the result of its {@code writeReplace} if it has one. */
    static final class TraversalNode implements Serializable {
        private static final long serialVersionUID = 1;

        final transient Object object;
        final transient @Nullable TraversalNode parent;

        TraversalNode(Object object, @Nullable TraversalNode parent) {
            this.object = object;
            this.parent = parent;
        }
    }

    /** Runs the search from inside a write, since a failure at the top level would clear the stream's tables. */
    private static final class TraversalRoot implements Serializable {
        private static final long serialVersionUID = 1;

        private final transient Runnable search;

        TraversalRoot(Runnable search) {
            this.search = search;
        }

        private void writeObject(ObjectOutputStream out) {
            search.run();
        }
    }

    record WriteFailure(TraversalNode node, @Nullable Exception thrown) {}

    private final Deque<TraversalNode> pendingNodes = new ArrayDeque<>();
    private @Nullable TraversalNode currentNode;
    private @Nullable TraversalNode lastReplacement;

    private ObjectGraphWalker() throws IOException {
        super(OutputStream.nullOutputStream());
        enableReplaceObject(true);
    }

    static ObjectGraphWalker create() {
        try {
            return new ObjectGraphWalker();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Optional<WriteFailure> findFirstFailure(Object root) {
        List<WriteFailure> found = new ArrayList<>();
        try {
            writeObject(new TraversalRoot(() -> search(root).ifPresent(found::add)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return found.stream().findFirst();
    }

    private Optional<WriteFailure> search(Object root) {
        TraversalNode node = new TraversalNode(root, null);
        try {
            writeObject(root);
            while (!pendingNodes.isEmpty()) {
                node = pendingNodes.remove();
                if (!(node.object instanceof Serializable) || node.object instanceof NonBroadcastable) {
                    return Optional.of(new WriteFailure(node, null));
                }
                currentNode = node;
                writeUnshared(node);
            }
            return Optional.empty();
        } catch (IOException | RuntimeException e) {
            return Optional.of(new WriteFailure(node, e));
        } finally {
            currentNode = null;
        }
    }

    /** Returns the node of {@code original}, or null if it is a leaf or cannot be written. */
    @Nullable
    TraversalNode findNode(@Nullable Object original) {
        if (original == null || isLeaf(original)) {
            return null;
        }
        lastReplacement = null;
        try {
            // An unshared write looks up the earlier replacement, and then passes that to replaceObject.
            writeUnshared(original);
            return lastReplacement;
        } catch (IOException | RuntimeException e) {
            return null;
        }
    }

    @Override
    protected @Nullable Object replaceObject(@Nullable Object object) {
        if (object == null || isLeaf(object)) {
            return null;
        }
        if (object instanceof TraversalRoot) {
            return object;
        }
        if (object instanceof TraversalNode node) {
            lastReplacement = node;
            return node == currentNode ? node.object : node;
        }
        TraversalNode node = new TraversalNode(object, currentNode);
        pendingNodes.add(node);
        lastReplacement = node;
        return node;
    }

    private static boolean isLeaf(Object object) {
        Class<?> type = object.getClass();
        return object instanceof String
                || object instanceof Enum<?>
                || Primitives.isWrapperType(type)
                || (type.isArray() && type.getComponentType().isPrimitive());
    }
}
