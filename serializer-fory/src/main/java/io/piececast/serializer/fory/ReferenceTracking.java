package io.piececast.serializer.fory;

/**
 * The references whose identity Fory tracks. Tracking an object costs more than encoding it, at both ends, so a value
 * uses the first level that covers its shared references.
 */
enum ReferenceTracking {
    NONE,
    /** All objects except strings. */
    OBJECTS,
    ALL
}
