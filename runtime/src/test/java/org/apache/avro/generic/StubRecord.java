package org.apache.avro.generic;

/** Like Avro's GenericData.Record, it is in this package and is not serializable. */
public final class StubRecord {}
