package io.piececast.testkit;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Constructor;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A temporary class loader with its own {@link JobValue}, as an engine creates for each job. */
final class JobLoader extends ClassLoader {
    private final UnaryOperator<@Nullable String> transformer;

    JobLoader() {
        this(classFile -> classFile);
    }

    /** {@code transformer} receives each class file as Latin-1 text, and returns null to hide the class. */
    JobLoader(UnaryOperator<@Nullable String> transformer) {
        super(JobLoader.class.getClassLoader());
        this.transformer = transformer;
    }

    List<?> createValues() throws ReflectiveOperationException {
        Constructor<?> constructor = loadClass(JobValue.class.getName()).getConstructor();
        constructor.setAccessible(true);
        return (List<?>) ((Supplier<?>) constructor.newInstance()).get();
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!name.equals(JobValue.class.getName()) && !name.startsWith(JobValue.class.getName() + "$")) {
            return super.loadClass(name, resolve);
        }
        Class<?> loaded = findLoadedClass(name);
        if (loaded != null) {
            return loaded;
        }
        try (InputStream in = getResourceAsStream(name.replace('.', '/') + ".class")) {
            String classFile =
                    in == null ? null : transformer.apply(new String(in.readAllBytes(), StandardCharsets.ISO_8859_1));
            if (classFile == null) {
                throw new ClassNotFoundException(name);
            }
            return defineClass(name, classFile.getBytes(StandardCharsets.ISO_8859_1), 0, classFile.length());
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }
}
