/* The tags of the Perfetto fields that the inline walk reads. */
#ifndef PFAI_UM_FIELDS_H
#define PFAI_UM_FIELDS_H

#include "um/trace/wire.h"

/* Trace */
enum {
	UM_PACKET = UM_TAG(1, UM_BYTES)
};

/* TracePacket */
enum {
	UM_SEQUENCE_ID = UM_TAG(10, UM_VARINT),
	UM_EVENT = UM_TAG(11, UM_BYTES),
	UM_SEQUENCE_FLAGS = UM_TAG(13, UM_VARINT),
	UM_STATISTICS = UM_TAG(35, UM_BYTES),
	UM_PREVIOUS_DROPPED = UM_TAG(42, UM_VARINT),
	UM_COMPRESSED = UM_TAG(50, UM_BYTES),
	UM_DEFAULTS = UM_TAG(59, UM_BYTES),
	UM_DESCRIPTOR = UM_TAG(60, UM_BYTES),
	UM_FIRST_ON_SEQUENCE = UM_TAG(87, UM_VARINT),
	UM_ZSTD = UM_TAG(133, UM_BYTES)
};

/* TrackEvent. TrackEventDefaults has the same tags for uuids. Repeated fields may be packed. */
enum {
	UM_EVENT_TYPE = UM_TAG(9, UM_VARINT),
	UM_TRACK_UUID = UM_TAG(11, UM_VARINT),
	UM_INTEGER_VALUE = UM_TAG(30, UM_VARINT),
	UM_DOUBLE_VALUE = UM_TAG(44, UM_FIXED64),
	UM_EXTRA_INTEGERS = UM_TAG(12, UM_VARINT),
	UM_EXTRA_INTEGERS_PACKED = UM_TAG(12, UM_BYTES),
	UM_EXTRA_INTEGER_UUIDS = UM_TAG(31, UM_VARINT),
	UM_EXTRA_INTEGER_UUIDS_PACKED = UM_TAG(31, UM_BYTES),
	UM_EXTRA_DOUBLE_UUIDS = UM_TAG(45, UM_VARINT),
	UM_EXTRA_DOUBLE_UUIDS_PACKED = UM_TAG(45, UM_BYTES),
	UM_EXTRA_DOUBLES = UM_TAG(46, UM_FIXED64),
	UM_EXTRA_DOUBLES_PACKED = UM_TAG(46, UM_BYTES)
};

/* Values of those fields. */
enum {
	UM_FLAG_STATE_CLEARED = 1,
	UM_TYPE_COUNTER = 4
};

/* The fields above that a packet or event of a known shape never has. */
static inline bool um_is_rare_packet_field(uint64_t tag)
{
	return tag == UM_STATISTICS || tag == UM_PREVIOUS_DROPPED || tag == UM_COMPRESSED ||
	       tag == UM_DEFAULTS || tag == UM_DESCRIPTOR || tag == UM_ZSTD;
}

static inline bool um_is_extra_counter_field(uint64_t tag)
{
	uint64_t number = tag >> 3;
	return number == UM_EXTRA_INTEGERS >> 3 || number == UM_EXTRA_INTEGER_UUIDS >> 3 ||
	       number == UM_EXTRA_DOUBLES >> 3 || number == UM_EXTRA_DOUBLE_UUIDS >> 3;
}

#endif
