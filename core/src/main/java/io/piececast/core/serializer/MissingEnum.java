package io.piececast.core.serializer;

/**
 * Replaces an enum constant in a row when the reader lacks its class. That is an error only if the reader's version of
 * the row still has the field, which {@link ObjectStreamRowBuilder} lets the JDK decide.
 *
 * @param serialForm the constant as a whole JDK stream, which contains no back reference
 */
@SuppressWarnings("ArrayRecordComponent") // Instances are never compared.
record MissingEnum(byte[] serialForm, ClassNotFoundException cause) {}
