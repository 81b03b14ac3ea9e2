package io.piececast.runtime.diagnostics;

import com.google.common.base.Ascii;
import com.google.common.primitives.Primitives;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Short names for objects. No user method is called, so none can fail, hang or print a secret. */
final class ObjectDescriptions {
    private static final int MAX_CHARS = 200;

    private ObjectDescriptions() {}

    static String describe(Object object) {
        return LambdaInfo.of(object).map(LambdaInfo::describe).orElseGet(() -> describeType(object));
    }

    static String describeType(Object object) {
        String name = object.getClass().getTypeName();
        return truncate(
                LambdaInfo.isLambda(object) ? "a lambda in " + name.substring(0, name.indexOf("$$Lambda")) : name);
    }

    static String describeKey(@Nullable Object key) {
        if (key instanceof String text) {
            return "key \"" + truncate(text) + "\"";
        }
        if (key instanceof Enum<?> constant) {
            return "key " + constant.name();
        }
        return key == null || key instanceof UUID || Primitives.isWrapperType(key.getClass())
                ? "key " + key
                : "a key of type " + describeType(key);
    }

    static String truncate(String text) {
        return Ascii.truncate(text, MAX_CHARS, "...").replace('\n', ' ');
    }

    static boolean isJdkClass(Class<?> type) {
        return type.getClassLoader() == null || type.getClassLoader() == ClassLoader.getPlatformClassLoader();
    }
}
