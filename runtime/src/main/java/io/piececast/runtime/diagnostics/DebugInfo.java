package io.piececast.runtime.diagnostics;

import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.attribute.CodeAttribute;
import java.lang.classfile.attribute.LineNumberInfo;
import java.lang.classfile.attribute.LocalVariableInfo;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The debug attributes of one method. Attributes that the compiler omitted are unknown.
 *
 * @param location the source file and the method's first line, as a stack trace shows them
 * @param parameterNames in order; {@code this} is an instance method's first
 */
record DebugInfo(String location, List<String> parameterNames) {
    private static final DebugInfo UNKNOWN = new DebugInfo("Unknown Source", List.of());

    /** A class file that is missing, malformed or too new is no error: the result is then unknown. */
    static DebugInfo read(@Nullable ClassLoader loader, String internalClassName, String methodName) {
        try (InputStream in = loader == null ? null : loader.getResourceAsStream(internalClassName + ".class")) {
            return in == null ? UNKNOWN : readMethod(ClassFile.of().parse(in.readAllBytes()), methodName);
        } catch (IOException | IllegalArgumentException _) {
            return UNKNOWN;
        }
    }

    Optional<String> findParameterName(int index) {
        return parameterNames.stream().skip(index).findFirst();
    }

    private static DebugInfo readMethod(ClassModel type, String methodName) {
        String fileName = type.findAttribute(Attributes.sourceFile())
                .map(attribute -> attribute.sourceFile().stringValue())
                .orElse(UNKNOWN.location);
        return type.methods().stream()
                .filter(method -> method.methodName().equalsString(methodName))
                .findFirst()
                .flatMap(method -> method.findAttribute(Attributes.code()))
                .map(code -> new DebugInfo(formatLocation(fileName, code), readParameterNames(code)))
                .orElse(new DebugInfo(fileName, List.of()));
    }

    private static String formatLocation(String fileName, CodeAttribute code) {
        return code.findAttributes(Attributes.lineNumberTable()).stream()
                .flatMap(table -> table.lineNumbers().stream())
                .map(LineNumberInfo::lineNumber)
                .min(Comparator.naturalOrder())
                .map(line -> fileName + ":" + line)
                .orElse(fileName);
    }

    /** The parameters are the local variables that are in scope at the first instruction. */
    private static List<String> readParameterNames(CodeAttribute code) {
        return code.findAttributes(Attributes.localVariableTable()).stream()
                .flatMap(table -> table.localVariables().stream())
                .filter(variable -> variable.startPc() == 0)
                .sorted(Comparator.comparingInt(LocalVariableInfo::slot))
                .map(variable -> variable.name().stringValue())
                .toList();
    }
}
