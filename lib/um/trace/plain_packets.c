/* The hot loop. It changes nothing until a packet is known to be plain, and never allocates. */
#include "um/trace/packet.h"

typedef struct plain {
	uint64_t sequence_id, type;
	um_field track, value;
} plain;

UM_INLINE bool read_event(const uint8_t *at, const uint8_t *end, plain *out)
{
	um_field field;
	for (; at < end; at = field.end) {
		if (!um_read_field(at, end, &field))
			return false;
		if (field.tag == UM_EVENT_TYPE)
			out->type = um_field_varint(&field);
		else if (field.tag == UM_TRACK_UUID)
			out->track = field;
		else if (field.tag == UM_DOUBLE_VALUE || field.tag == UM_INTEGER_VALUE)
			out->value = field;
		else if (field.tag >> 3 == 12 || field.tag >> 3 == 31 || field.tag >> 3 == 45 ||
			 field.tag >> 3 == 46)
			return false;
	}
	return true;
}

UM_INLINE bool read_packet(const uint8_t *at, const uint8_t *end, plain *out)
{
	um_field field;
	for (; at < end; at = field.end) {
		if (!um_read_field(at, end, &field))
			return false;
		if (field.tag == UM_EVENT) {
			if (!read_event(field.value, field.end, out))
				return false;
		} else if (field.tag == UM_SEQUENCE_ID) {
			out->sequence_id = um_field_varint(&field);
		} else if (field.tag == UM_SEQUENCE_FLAGS ? *field.value & UM_FLAG_STATE_CLEARED
							  : field.tag >= UM_STATISTICS) {
			return false;
		}
	}
	return true;
}

size_t pfai_um_add_plain_packets(um_tracks *tracks, pfai_span run)
{
	const uint8_t *at = (const uint8_t *)run.data, *end = at + run.size;
	uint64_t packets = 0;
	um_field packet;
	for (; at < end && *at == UM_PACKET && um_read_field(at, end, &packet); at = packet.end) {
		plain in = {0};
		if (!read_packet(packet.value, packet.end, &in))
			break;
		const um_recent *sequence =
			um_recent_slot(tracks->recent_sequences, in.sequence_id);
		if (!sequence->position || sequence->key != in.sequence_id)
			break;
		if (in.type == UM_TYPE_COUNTER) {
			if (!in.track.tag || !in.value.tag)
				break;
			uint64_t uuid = um_field_varint(&in.track);
			const um_recent *recent = um_recent_slot(tracks->recent_counters, uuid);
			if (!recent->position || recent->key != uuid)
				break;
			um_add_sample(&tracks->counters[recent->position - 1],
				      in.value.tag == UM_DOUBLE_VALUE
					      ? um_double_of(um_load(in.value.value))
					      : (double)(int64_t)um_field_varint(&in.value));
		}
		packets++;
	}
	tracks->trace->row.packets += packets;
	return (size_t)(at - (const uint8_t *)run.data);
}
