#include "um/trace/fast.h"

enum {
	/* Shapes pay while they miss less than once in this many bytes. */
	BYTES_FOR_A_MISS = 1024,
	MOST_DEBT = 128 * BYTES_FOR_A_MISS,
	BATCHES_IN_A_SPELL = 512
};

static size_t add_by_shape(um_fast *fast, um_tracks *tracks, pfai_span run)
{
	size_t taken = pfai_um_add_known_packets(&fast->shapes, tracks, run);
	fast->debt = (fast->debt > taken ? fast->debt - taken : 0) + BYTES_FOR_A_MISS;
	if (fast->debt > MOST_DEBT) {
		fast->debt = 0;
		fast->batches_left = BATCHES_IN_A_SPELL;
	}
	return taken;
}

size_t pfai_um_add_plain_packets(um_fast *fast, um_tracks *tracks, pfai_span run)
{
	um_batch *batch = &fast->batch;
	size_t taken = 0, refused;
	do {
		pfai_span rest = pfai_span_after(run, taken);
		if (!um_batch_goes_on_at(batch, rest.data)) {
			/* Packets that are refused are walked twice. */
			if (batch->refused > UM_BATCH_PACKETS / 2)
				fast->batches_left = 0;
			batch->count = batch->refused = 0;
			if (!fast->batches_left)
				return taken + add_by_shape(fast, tracks, rest);
			if (!pfai_um_fill_batch(batch, rest))
				break;
			fast->batches_left--;
		}
		refused = batch->refused;
		taken += pfai_um_add_batch(batch, tracks);
	} while (batch->refused == refused);
	return taken;
}
