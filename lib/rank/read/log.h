/* Shares out one file's lines among the processes that wrote them. */
#ifndef PFAI_RANK_LOG_H
#define PFAI_RANK_LOG_H

#include "base/stream.h"
#include "rank/read/dump.h"

/* Adds at least one record to the scan's model. A failure may leave some behind. */
pfa_status pfai_rank_read_log(rank_scan *scan, pfai_stream *stream, uint32_t source);

#endif
