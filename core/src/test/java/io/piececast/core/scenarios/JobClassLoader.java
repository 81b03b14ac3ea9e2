package io.piececast.core.scenarios;

import io.piececast.Broadcast;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.util.concurrent.Callable;
import java.util.function.Function;

/** Defines a {@link UserJob} class of its own, as an engine's loader for one job does. */
final class JobClassLoader extends ClassLoader {
    /** Makes its calls with its own class on the stack. */
    public static final class UserJob implements Serializable, Function<Broadcast<?>, Object> {
        private static final long serialVersionUID = 1;

        @Override
        public Object apply(Broadcast<?> handle) {
            return handle.value();
        }
    }

    JobClassLoader() {
        super(JobClassLoader.class.getClassLoader());
    }

    static <T> T callWithContextLoader(ClassLoader loader, Callable<T> task) throws Exception {
        Thread thread = Thread.currentThread();
        ClassLoader previous = thread.getContextClassLoader();
        thread.setContextClassLoader(loader);
        try {
            return task.call();
        } finally {
            thread.setContextClassLoader(previous);
        }
    }

    @SuppressWarnings("unchecked")
    Function<Broadcast<?>, Object> newJob() throws ReflectiveOperationException {
        return (Function<Broadcast<?>, Object>)
                loadClass(UserJob.class.getName()).getConstructor().newInstance();
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!name.equals(UserJob.class.getName())) {
            return super.loadClass(name, resolve);
        }
        Class<?> loaded = findLoadedClass(name);
        try (InputStream in = getResourceAsStream(name.replace('.', '/') + ".class")) {
            byte[] bytecode = in.readAllBytes();
            return loaded != null ? loaded : defineClass(name, bytecode, 0, bytecode.length);
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }
}
