package io.piececast.runtime.diagnostics;

import io.piececast.runtime.diagnostics.ObjectReference.ReferenceKind;
import java.lang.invoke.MethodHandleInfo;
import java.lang.invoke.SerializedLambda;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A serializable lambda or method reference: where it was written, and what it captured. */
record LambdaInfo(SerializedLambda form, @Nullable ClassLoader loader) {
    static boolean isLambda(Object object) {
        return object.getClass().isSynthetic() && object.getClass().getName().contains("$$Lambda");
    }

    static Optional<LambdaInfo> of(Object object) {
        if (object instanceof SerializedLambda form) {
            return Optional.of(new LambdaInfo(form, Thread.currentThread().getContextClassLoader()));
        }
        ObjectGraphWalker.TraversalNode node =
                isLambda(object) ? ObjectGraphWalker.create().findNode(object) : null;
        return node != null && node.object instanceof SerializedLambda form
                ? Optional.of(new LambdaInfo(form, object.getClass().getClassLoader()))
                : Optional.empty();
    }

    String describe() {
        String owner = form.getImplClass().replace('/', '.');
        if (isMethodReference()) {
            return "method reference " + owner + "::" + form.getImplMethodName() + " in "
                    + form.getCapturingClass().replace('/', '.');
        }
        // javac names the body lambda$<method>$<hash>$<number>.
        String method = form.getImplMethodName().replaceFirst("lambda\\$([^$]*).*", "$1");
        return "lambda at " + owner + "." + method + "(" + readDebugInfo().location() + ")";
    }

    List<ObjectReference> findCaptures() {
        DebugInfo debugInfo = readDebugInfo();
        List<ObjectReference> references = new ArrayList<>();
        for (int index = 0; index < form.getCapturedArgCount(); index++) {
            Object value = form.getCapturedArg(index);
            String name = debugInfo.findParameterName(index).orElse("number " + (index + 1));
            if (value == null) {
                continue;
            }
            if (isMethodReference()) {
                references.add(new ObjectReference(ReferenceKind.RECEIVER, () -> "its receiver", value));
            } else if (index == 0 && form.getImplMethodKind() != MethodHandleInfo.REF_invokeStatic) {
                references.add(new ObjectReference(ReferenceKind.CAPTURED_THIS, () -> "captured this", value));
            } else {
                references.add(
                        new ObjectReference(ReferenceKind.CAPTURED_VARIABLE, () -> "captured variable " + name, value));
            }
        }
        return references;
    }

    private boolean isMethodReference() {
        return !form.getImplMethodName().startsWith("lambda$");
    }

    private DebugInfo readDebugInfo() {
        return DebugInfo.read(loader, form.getImplClass(), form.getImplMethodName());
    }
}
