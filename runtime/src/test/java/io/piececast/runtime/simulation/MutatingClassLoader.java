package io.piececast.runtime.simulation;

import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.MethodModel;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ConstantDescs;
import java.util.List;

/** Plants a bug: loads classes again, with one class's calls to a method renamed or removed. */
public final class MutatingClassLoader extends ClassLoader {
    private final String type;
    private final String methodName;
    private final String replacement;
    private final List<String> reloadedPrefixes;

    /**
     * Creates a loader with one mutation.
     *
     * @param type the binary name of the class to mutate
     * @param replacement the name of another method, or {@code nothing}
     * @param reloadedPrefixes the names of the other classes to load again: all that lead from the test to {@code type}
     */
    public MutatingClassLoader(String type, String methodName, String replacement, String... reloadedPrefixes) {
        super(MutatingClassLoader.class.getClassLoader());
        this.type = type;
        this.methodName = methodName;
        this.replacement = replacement;
        this.reloadedPrefixes = List.of(reloadedPrefixes);
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!name.equals(type)
                && !name.startsWith(type + "$")
                && reloadedPrefixes.stream().noneMatch(name::startsWith)) {
            return super.loadClass(name, resolve);
        }
        Class<?> loaded = findLoadedClass(name);
        if (loaded != null) {
            return loaded;
        }
        try (InputStream in = getResourceAsStream(name.replace('.', '/') + ".class")) {
            byte[] bytes = name.equals(type) ? mutate(in.readAllBytes()) : in.readAllBytes();
            return defineClass(name, bytes, 0, bytes.length);
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }

    /** Renames the calls, or empties the method of that name if the class has one, or else drops the calls. */
    private byte[] mutate(byte[] original) {
        ClassTransform emptyMethod = (builder, element) -> {
            if (element instanceof MethodModel method && method.methodName().equalsString(methodName)) {
                builder.withMethodBody(
                        method.methodName(), method.methodType(), method.flags().flagsMask(), CodeBuilder::return_);
            } else {
                builder.with(element);
            }
        };
        ClassFile classFile = ClassFile.of();
        return classFile.transformClass(
                classFile.parse(original),
                ClassTransform.transformingMethodBodies(this::mutateCall).andThen(emptyMethod));
    }

    private void mutateCall(CodeBuilder code, CodeElement element) {
        if (!(element instanceof InvokeInstruction invoke) || !invoke.name().equalsString(methodName)) {
            code.with(element);
        } else if (!replacement.equals("nothing")) {
            code.invoke(
                    invoke.opcode(), invoke.owner().asSymbol(), replacement, invoke.typeSymbol(), invoke.isInterface());
        } else if (invoke.typeSymbol().equals(ConstantDescs.MTD_void)) {
            code.pop();
        } else {
            code.with(element);
        }
    }
}
