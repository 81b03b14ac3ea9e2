package io.piececast.testkit;

import java.io.Serializable;

/** A value of a class that the JDK lacks. It needs only the JDK, so that a separate loader can define it. */
record SampleValue(String label) implements Serializable {}
