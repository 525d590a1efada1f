/* Applies packets to the tracks. UM_SLACK bytes after any span given here must be readable. */
#ifndef PFAI_UM_PACKET_H
#define PFAI_UM_PACKET_H

#include "um/trace/fields.h"
#include "um/trace/tracks.h"

typedef struct um_packet_outcome {
	bool damaged;
	/* The zlib stream of further packets, for the caller to read next; else `data` is NULL. */
	pfai_span compressed;
} um_packet_outcome;

/* Any one packet, without its tag and length (packet.c). */
pfa_status pfai_um_add_packet(um_tracks *tracks, pfai_span packet, um_packet_outcome *outcome);

/*
 * The fast path (plain_packets.c). Takes packets off the front of `run` while they are whole, sound
 * and plain: at most an event, on a sequence and counter seen lately. Returns the bytes taken.
 */
size_t pfai_um_add_plain_packets(um_tracks *tracks, pfai_span run);

#endif
