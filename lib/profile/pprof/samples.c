/* Walks the samples, and adds each one's frames and values to the model. */
#include "profile/filter.h"
#include "profile/pprof/message.h"

#include <inttypes.h>
#include <stdlib.h>

#define BASELINE_LABEL "pprof::base"

enum {
	SAMPLES_BETWEEN_PROGRESS = 16384,
	LONGEST_VARINT = 10
};

/* The sample being read. Its arrays are reused. */
typedef struct sample_reader {
	pfai_pprof *pprof;
	bool reads_labels;
	size_t number;
	uint64_t frames_read;

	/* Positions of locations, leaf first, and how many frames they stand for. */
	uint32_t *sites;
	size_t site_count, site_capacity;
	uint64_t depth;
	uint32_t *frames;
	size_t frame_capacity;
	int64_t values[PFAI_MOST_METRICS];
	size_t value_count;
	pfai_label *labels;
	size_t label_count, label_capacity;
} sample_reader;

typedef pfa_status (*sample_step)(sample_reader *reader);

static pfa_status fail_limit(const sample_reader *reader, pfa_limit limit)
{
	return pfai_fail_limit(reader->pprof->ctx, limit, reader->pprof->profile->name, 0);
}

/* Ids nearly always take three bytes or fewer. */
static inline const uint8_t *read_id(const uint8_t *at, const uint8_t *end, uint64_t *id)
{
	if (end - at < 3 || (at[0] & at[1] & at[2] & 0x80))
		return pfai_read_varint(at, end, id);
	uint32_t has_second = at[0] >> 7;
	uint32_t has_third = has_second & (at[1] >> 7);
	*id = (at[0] & 0x7fU) | ((at[1] & 0x7fU) << 7 & -has_second) |
	      ((uint32_t)at[2] << 14 & -has_third);
	return at + 1 + has_second + has_third;
}

/* A lone varint reads like a packed run of one. */
static pfa_status read_sites(sample_reader *reader, const pfai_pprof_field *field)
{
	const pfai_pprof *pprof = reader->pprof;
	size_t size = (size_t)(field->end - field->start);
	if (reader->site_count + size / LONGEST_VARINT > pprof->ctx->limits[PFA_LIMIT_STACK_FRAMES])
		return fail_limit(reader, PFA_LIMIT_STACK_FRAMES);
	if (!PFAI_RESERVE(reader->sites, reader->site_capacity, reader->site_count + size))
		return pfai_nomem(pprof->ctx);
	size_t count = reader->site_count;
	uint64_t depth = reader->depth;
	for (const uint8_t *at = field->start; at < field->end;) {
		uint64_t id = 0;
		at = read_id(at, field->end, &id);
		if (!at)
			return pfai_pprof_fail_at(pprof, field->start, "a sample");
		uint32_t site = pfai_pprof_find(&pprof->location_ids, id);
		if (site == PFAI_NO_ID)
			return pfai_fail(pprof->ctx, PFA_ERR_FORMAT,
					 "%s: sample %zu names location %" PRIu64 ", which is "
					 "missing; the profile is cut short or damaged",
					 pprof->profile->name, reader->number, id);
		reader->sites[count++] = site;
		depth += pprof->sites[site].count;
	}
	reader->site_count = count;
	reader->depth = depth;
	return PFA_OK;
}

static pfa_status read_values(sample_reader *reader, const pfai_pprof_field *field)
{
	for (const uint8_t *at = field->start; at < field->end; reader->value_count++) {
		uint64_t value = 0;
		at = pfai_read_varint(at, field->end, &value);
		if (!at)
			return pfai_pprof_fail_at(reader->pprof, field->start, "a sample");
		if (reader->value_count < PFAI_COUNT(reader->values))
			reader->values[reader->value_count] = (int64_t)value;
	}
	return PFA_OK;
}

static pfa_status read_label(sample_reader *reader, const pfai_pprof_field *field)
{
	const pfai_pprof *pprof = reader->pprof;
	pfa_pb_Label stored = {0};
	if (!pfai_pprof_decode_field(field, pfa_pb_Label_fields, &stored))
		return pfai_pprof_fail_at(pprof, field->start, "a label");
	pfai_label label = {.number = stored.num};
	PFAI_TRY(pfai_pprof_string(pprof, stored.key, "a label", &label.key));
	PFAI_TRY(pfai_pprof_string(pprof, stored.num_unit, "a label", &label.unit));
	if (stored.str != 0)
		PFAI_TRY(pfai_pprof_string(pprof, stored.str, "a label", &label.text));
	if (reader->label_count >= pprof->ctx->limits[PFA_LIMIT_INPUT_BYTES] / sizeof(label))
		return fail_limit(reader, PFA_LIMIT_INPUT_BYTES);
	if (!PFAI_RESERVE(reader->labels, reader->label_capacity, reader->label_count + 1))
		return pfai_nomem(pprof->ctx);
	reader->labels[reader->label_count++] = label;
	return PFA_OK;
}

static pfa_status read_sample_field(sample_reader *reader, const pfai_pprof_field *field)
{
	bool holds_varints = field->wire_type == PB_WT_VARINT || field->wire_type == PB_WT_STRING;
	if (field->tag == pfa_pb_Sample_label_tag)
		return reader->reads_labels ? read_label(reader, field) : PFA_OK;
	if (field->tag != pfa_pb_Sample_location_id_tag && field->tag != pfa_pb_Sample_value_tag)
		return PFA_OK;
	if (!holds_varints)
		return pfai_pprof_fail_at(reader->pprof, field->start, "a sample");
	return field->tag == pfa_pb_Sample_value_tag ? read_values(reader, field)
						     : read_sites(reader, field);
}

static pfa_status read_sample(sample_reader *reader, const pfai_pprof_field *sample)
{
	const pfai_pprof *pprof = reader->pprof;
	reader->number++;
	reader->site_count = reader->value_count = reader->label_count = reader->depth = 0;
	if (sample->wire_type != PB_WT_STRING)
		return pfai_pprof_fail_at(pprof, sample->start, "a sample");
	for (const uint8_t *at = sample->start; at < sample->end;) {
		pfai_pprof_field field;
		at = pfai_pprof_next_field(at, sample->end, &field);
		if (!at)
			return pfai_pprof_fail_at(pprof, sample->start, "a sample");
		PFAI_TRY(read_sample_field(reader, &field));
	}
	if (reader->value_count != pprof->type_count)
		return pfai_fail(
			pprof->ctx, PFA_ERR_FORMAT,
			"%s: sample %zu has %zu value%s for %zu sample type%s; the profile "
			"is damaged, or is several joined together",
			pprof->profile->name, reader->number, reader->value_count,
			reader->value_count == 1 ? "" : "s", pprof->type_count,
			pprof->type_count == 1 ? "" : "s");
	reader->frames_read += reader->depth;
	if (reader->depth > pprof->ctx->limits[PFA_LIMIT_STACK_FRAMES])
		return fail_limit(reader, PFA_LIMIT_STACK_FRAMES);
	if (reader->frames_read > pprof->ctx->limits[PFA_LIMIT_PROFILE_FRAMES])
		return fail_limit(reader, PFA_LIMIT_PROFILE_FRAMES);
	return PFA_OK;
}

/* The first site that drop_frames leaves. Matches before the first ordinary frame stay. */
static size_t first_kept_site(const sample_reader *reader)
{
	bool seen_ordinary = false;
	for (size_t i = reader->site_count; i-- > 0;) {
		uint8_t flags = reader->pprof->site_flags[reader->sites[i]];
		if (!(flags & PFAI_SITE_DROPS_CALLEES))
			seen_ordinary = true;
		else if (seen_ordinary)
			return flags & PFAI_SITE_DROPPED ? i + 1 : i;
	}
	return 0;
}

static bool passes_filters(const sample_reader *reader, size_t first)
{
	const pfai_pprof *pprof = reader->pprof;
	const pfai_filter *filter = pprof->profile->filter;
	if (!filter)
		return true;
	unsigned marks = 0;
	for (size_t i = first; i < reader->site_count; i++)
		marks |= pprof->site_flags[reader->sites[i]];
	return pfai_filter_keeps(filter, marks & (PFAI_MARK_FOCUS | PFAI_MARK_IGNORE)) &&
	       pfai_filter_keeps_labels(pprof->ctx, filter, reader->labels, reader->label_count);
}

static size_t expand_sites(sample_reader *reader, size_t first)
{
	const pfai_pprof *pprof = reader->pprof;
	uint32_t *frame = reader->frames;
	for (size_t i = first; i < reader->site_count; i++) {
		pfai_pprof_site site = pprof->sites[reader->sites[i]];
		/* Copying two whatever the count saves a branch that cannot be predicted. */
		if (site.count <= PFAI_COUNT(site.leading))
			memcpy(frame, site.leading, sizeof(site.leading));
		else
			memcpy(frame, pprof->site_names + site.first, site.count * sizeof(*frame));
		frame += site.count;
	}
	return (size_t)(frame - reader->frames);
}

/* pprof's -diff_base labels the negated baseline, whose size is then the profile's total. */
static void note_baseline(sample_reader *reader)
{
	pfai_profile *profile = reader->pprof->profile;
	bool in_baseline = false;
	for (size_t i = 0; i < reader->label_count; i++)
		in_baseline |= pfai_span_is(reader->labels[i].key, BASELINE_LABEL) &&
			       pfai_span_is(reader->labels[i].text, "true");
	for (size_t i = 0; in_baseline && !profile->classic && i < reader->value_count; i++)
		if (!profile->metrics[i].overflowed)
			profile->metrics[i].baseline_total += llabs(reader->values[i]);
}

static pfa_status add_sample(sample_reader *reader)
{
	pfa_ctx *ctx = reader->pprof->ctx;
	pfai_profile *profile = reader->pprof->profile;
	size_t first = reader->pprof->has_flags ? first_kept_site(reader) : 0;
	if (!passes_filters(reader, first))
		return PFA_OK;
	if (!PFAI_RESERVE(reader->frames, reader->frame_capacity, reader->depth + 1))
		return pfai_nomem(ctx);
	uint32_t stack = 0;
	size_t depth = expand_sites(reader, first);
	PFAI_TRY(pfai_profile_stack(ctx, profile, reader->frames, depth, 0, &stack));
	if (profile->frames_kept > ctx->limits[PFA_LIMIT_INPUT_BYTES] / sizeof(uint32_t))
		return fail_limit(reader, PFA_LIMIT_INPUT_BYTES);
	for (uint32_t i = 0; i < reader->value_count; i++)
		PFAI_TRY(pfai_profile_add(ctx, profile, stack, i, reader->values[i], 0));
	note_baseline(reader);
	return PFA_OK;
}

/* `step` may be NULL, to check the samples and their limits only. */
static pfa_status walk_samples(sample_reader *reader, sample_step step)
{
	const pfai_pprof *pprof = reader->pprof;
	const uint8_t *at = (const uint8_t *)pprof->samples.data;
	const uint8_t *end = at + pprof->samples.size;
	reader->number = reader->frames_read = 0;
	while (at && at < end) {
		pfai_pprof_field field;
		at = pfai_pprof_next_field(at, end, &field);
		if (!at || field.tag != pfa_pb_Profile_sample_tag)
			continue;
		PFAI_TRY(read_sample(reader, &field));
		if (step)
			PFAI_TRY(step(reader));
		if (reader->number % SAMPLES_BETWEEN_PROGRESS == 0)
			PFAI_TRY(pfai_progress_add(pprof->ctx, 0));
	}
	return PFA_OK;
}

static bool may_be_saved_diff(const pfai_pprof *pprof)
{
	for (size_t i = 0; i < pprof->string_count; i++)
		if (pfai_span_is(pprof->strings[i], BASELINE_LABEL))
			return true;
	return false;
}

pfa_status pfai_pprof_read_samples(pfai_pprof *pprof)
{
	if (pprof->samples.size == 0)
		return PFA_OK;
	sample_reader reader = {.pprof = pprof};
	reader.reads_labels = pfai_profile_wants_labels(pprof->profile) || may_be_saved_diff(pprof);

	/* Inlining can multiply a small file; if it might pass the limit, count before expanding.
	 */
	pfa_status status = PFA_OK;
	if (pprof->widest_site > pprof->ctx->limits[PFA_LIMIT_PROFILE_FRAMES] / pprof->samples.size)
		status = walk_samples(&reader, NULL);
	if (status == PFA_OK)
		status = walk_samples(&reader, add_sample);
	free(reader.sites);
	free(reader.frames);
	free(reader.labels);
	return status;
}
