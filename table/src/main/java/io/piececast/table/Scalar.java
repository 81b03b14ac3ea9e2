package io.piececast.table;

import java.lang.foreign.MemorySegment;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.UUID;

/**
 * The built-in types other than strings and arrays. Equal values have equal bytes. These are switches and not lambdas,
 * each of which a new JVM would have to link.
 */
enum Scalar {
    BOOLEAN(Boolean.class, 1),
    BYTE(Byte.class, 1),
    SHORT(Short.class, 2),
    CHARACTER(Character.class, 2),
    INTEGER(Integer.class, 4),
    LONG(Long.class, 8),
    FLOAT(Float.class, 4),
    DOUBLE(Double.class, 8),
    UNIQUE_ID(UUID.class, 16),
    BIG_INTEGER(BigInteger.class, -1),
    BIG_DECIMAL(BigDecimal.class, -1),
    INSTANT(Instant.class, 12),
    DURATION(Duration.class, 12),
    PERIOD(Period.class, 12),
    YEAR(Year.class, 4),
    YEAR_MONTH(YearMonth.class, 5),
    MONTH_DAY(MonthDay.class, 2),
    LOCAL_DATE(LocalDate.class, 6),
    LOCAL_TIME(LocalTime.class, 8),
    LOCAL_DATE_TIME(LocalDateTime.class, 14),
    OFFSET_TIME(OffsetTime.class, 12),
    OFFSET_DATE_TIME(OffsetDateTime.class, 18),
    ZONED_DATE_TIME(ZonedDateTime.class, -1),
    ZONE_OFFSET(ZoneOffset.class, 4),
    ZONE_ID(ZoneId.class, -1);

    final Class<?> javaClass;
    /** In bytes, or -1 if it varies. */
    final int width;

    Scalar(Class<?> javaClass, int width) {
        this.javaClass = javaClass;
        this.width = width;
    }

    void write(Object value, ByteSink out) {
        switch (this) {
            case BOOLEAN -> out.putByte((Boolean) value ? 1 : 0);
            case BYTE -> out.putByte((Byte) value);
            case SHORT -> out.putShort((Short) value);
            case CHARACTER -> out.putShort((Character) value);
            case INTEGER -> out.putInt((Integer) value);
            case LONG -> out.putLong((Long) value);
            case FLOAT -> out.putInt(Float.floatToIntBits((Float) value));
            case DOUBLE -> out.putLong(Double.doubleToLongBits((Double) value));
            case UNIQUE_ID -> {
                out.putLong(((UUID) value).getMostSignificantBits());
                out.putLong(((UUID) value).getLeastSignificantBits());
            }
            case BIG_INTEGER -> out.putBytes(((BigInteger) value).toByteArray());
            case BIG_DECIMAL -> {
                out.putInt(((BigDecimal) value).scale());
                BIG_INTEGER.write(((BigDecimal) value).unscaledValue(), out);
            }
            case INSTANT -> {
                Instant instant = (Instant) value;
                out.putLong(instant.getEpochSecond());
                out.putInt(instant.getNano());
            }
            case DURATION -> {
                Duration duration = (Duration) value;
                out.putLong(duration.getSeconds());
                out.putInt(duration.getNano());
            }
            case PERIOD -> {
                Period period = (Period) value;
                out.putInt(period.getYears());
                out.putInt(period.getMonths());
                out.putInt(period.getDays());
            }
            case YEAR -> out.putInt(((Year) value).getValue());
            case YEAR_MONTH -> {
                out.putInt(((YearMonth) value).getYear());
                out.putByte(((YearMonth) value).getMonthValue());
            }
            case MONTH_DAY -> {
                out.putByte(((MonthDay) value).getMonthValue());
                out.putByte(((MonthDay) value).getDayOfMonth());
            }
            case LOCAL_DATE -> {
                LocalDate date = (LocalDate) value;
                out.putInt(date.getYear());
                out.putByte(date.getMonthValue());
                out.putByte(date.getDayOfMonth());
            }
            case LOCAL_TIME -> out.putLong(((LocalTime) value).toNanoOfDay());
            case LOCAL_DATE_TIME -> {
                LOCAL_DATE.write(((LocalDateTime) value).toLocalDate(), out);
                LOCAL_TIME.write(((LocalDateTime) value).toLocalTime(), out);
            }
            case OFFSET_TIME -> {
                LOCAL_TIME.write(((OffsetTime) value).toLocalTime(), out);
                ZONE_OFFSET.write(((OffsetTime) value).getOffset(), out);
            }
            case OFFSET_DATE_TIME -> {
                LOCAL_DATE_TIME.write(((OffsetDateTime) value).toLocalDateTime(), out);
                ZONE_OFFSET.write(((OffsetDateTime) value).getOffset(), out);
            }
            case ZONED_DATE_TIME -> {
                OFFSET_DATE_TIME.write(((ZonedDateTime) value).toOffsetDateTime(), out);
                ZONE_ID.write(((ZonedDateTime) value).getZone(), out);
            }
            case ZONE_OFFSET -> out.putInt(((ZoneOffset) value).getTotalSeconds());
            case ZONE_ID -> StringType.INSTANCE.write(((ZoneId) value).getId(), out);
        }
    }

    Object read(MemorySegment bytes, long offset, int length) {
        return switch (this) {
            case BOOLEAN -> Segments.getByte(bytes, offset) != 0;
            case BYTE -> Segments.getByte(bytes, offset);
            case SHORT -> Segments.getShort(bytes, offset);
            case CHARACTER -> (char) Segments.getShort(bytes, offset);
            case INTEGER -> Segments.getInt(bytes, offset);
            case LONG -> Segments.getLong(bytes, offset);
            case FLOAT -> Float.intBitsToFloat(Segments.getInt(bytes, offset));
            case DOUBLE -> Double.longBitsToDouble(Segments.getLong(bytes, offset));
            case UNIQUE_ID -> new UUID(Segments.getLong(bytes, offset), Segments.getLong(bytes, offset + 8));
            case BIG_INTEGER -> readBigInteger(bytes, offset, length);
            case BIG_DECIMAL ->
                new BigDecimal(readBigInteger(bytes, offset + 4, length - 4), Segments.getInt(bytes, offset));
            case INSTANT -> Instant.ofEpochSecond(Segments.getLong(bytes, offset), Segments.getInt(bytes, offset + 8));
            case DURATION -> Duration.ofSeconds(Segments.getLong(bytes, offset), Segments.getInt(bytes, offset + 8));
            case PERIOD ->
                Period.of(
                        Segments.getInt(bytes, offset),
                        Segments.getInt(bytes, offset + 4),
                        Segments.getInt(bytes, offset + 8));
            case YEAR -> Year.of(Segments.getInt(bytes, offset));
            case YEAR_MONTH -> YearMonth.of(Segments.getInt(bytes, offset), Segments.getByte(bytes, offset + 4));
            case MONTH_DAY -> MonthDay.of(Segments.getByte(bytes, offset), Segments.getByte(bytes, offset + 1));
            case LOCAL_DATE -> readDate(bytes, offset);
            case LOCAL_TIME -> readTime(bytes, offset);
            case LOCAL_DATE_TIME -> readDateTime(bytes, offset);
            case OFFSET_TIME -> OffsetTime.of(readTime(bytes, offset), readOffset(bytes, offset + LOCAL_TIME.width));
            case OFFSET_DATE_TIME ->
                OffsetDateTime.of(readDateTime(bytes, offset), readOffset(bytes, offset + LOCAL_DATE_TIME.width));
            // The offset tells the two instants of a daylight-saving overlap apart.
            case ZONED_DATE_TIME ->
                ZonedDateTime.ofInstant(
                        readDateTime(bytes, offset),
                        readOffset(bytes, offset + LOCAL_DATE_TIME.width),
                        readZone(bytes, offset + OFFSET_DATE_TIME.width, length - OFFSET_DATE_TIME.width));
            case ZONE_OFFSET -> readOffset(bytes, offset);
            case ZONE_ID -> readZone(bytes, offset, length);
        };
    }

    private static BigInteger readBigInteger(MemorySegment bytes, long offset, int length) {
        return new BigInteger(Segments.copyToArray(bytes, offset, length));
    }

    private static LocalDate readDate(MemorySegment bytes, long offset) {
        return LocalDate.of(
                Segments.getInt(bytes, offset),
                Segments.getByte(bytes, offset + 4),
                Segments.getByte(bytes, offset + 5));
    }

    private static LocalTime readTime(MemorySegment bytes, long offset) {
        return LocalTime.ofNanoOfDay(Segments.getLong(bytes, offset));
    }

    private static LocalDateTime readDateTime(MemorySegment bytes, long offset) {
        return LocalDateTime.of(readDate(bytes, offset), readTime(bytes, offset + LOCAL_DATE.width));
    }

    private static ZoneOffset readOffset(MemorySegment bytes, long offset) {
        return ZoneOffset.ofTotalSeconds(Segments.getInt(bytes, offset));
    }

    private static ZoneId readZone(MemorySegment bytes, long offset, int length) {
        return ZoneId.of(StringType.INSTANCE.read(bytes, offset, length));
    }
}
