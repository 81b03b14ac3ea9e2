package io.piececast.runtime.diagnostics;

import io.piececast.runtime.diagnostics.ObjectGraphWalker.TraversalNode;
import io.piececast.runtime.diagnostics.ObjectReference.ReferenceKind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;

/**
 * The description of the path to a node.
 *
 * @param lines the root, and then one line for each step; the middle of a long path is omitted
 * @param lastKind the kind of the last reference
 */
record ReferencePath(List<String> lines, ReferenceKind lastKind) {
    private static final int STEPS_AT_EACH_END = 8;

    static ReferencePath of(ObjectGraphWalker walker, Object root, TraversalNode end) {
        List<TraversalNode> nodes = new ArrayList<>();
        for (TraversalNode node = end; node != null; node = node.parent) {
            nodes.add(node);
        }
        Collections.reverse(nodes);
        IdentityHashMap<Object, Integer> depths = new IdentityHashMap<>();
        for (int depth = 0; depth < nodes.size(); depth++) {
            depths.put(nodes.get(depth), depth);
            depths.put(nodes.get(depth).object, depth);
        }

        List<String> lines = new ArrayList<>(List.of(ObjectDescriptions.describe(root)));
        ReferenceKind kind = ReferenceKind.NONE;
        Object owner = root;
        int last = nodes.size() - 1;
        for (int depth = 0; depth < last; ) {
            if (lines.size() == STEPS_AT_EACH_END && last - depth > STEPS_AT_EACH_END + 1) {
                lines.add("... " + (last - STEPS_AT_EACH_END - depth) + " more steps ...");
                depth = last - STEPS_AT_EACH_END;
                owner = nodes.get(depth).object;
                continue;
            }
            // A reference may skip nodes, such as the internal objects between a map and its value.
            int from = depth;
            Object next = nodes.get(from + 1).object;
            ObjectReference reference = ReferenceFinder.findFirst(
                            owner, value -> getDepth(value, walker, depths) > from)
                    .orElseGet(() -> new ObjectReference(ReferenceKind.ELEMENT, () -> "its content", next));
            lines.add(reference.describe());
            kind = reference.kind();
            owner = reference.value();
            depth = getDepth(owner, walker, depths);
        }
        return new ReferencePath(lines, kind);
    }

    private static int getDepth(Object value, ObjectGraphWalker walker, IdentityHashMap<Object, Integer> depths) {
        Integer depth = depths.get(value);
        return depth != null ? depth : depths.getOrDefault(walker.findNode(value), -1);
    }
}
