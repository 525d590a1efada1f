#include "ab/model.h"

#include "base/utf8.h"
#include "base/warnings.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Where an arm stands in the last run that had it. */
struct pfai_ab_arm_place {
	size_t run_count;
	uint32_t position;
};

enum {
	/* What an entry of an intern table costs beyond its bytes. */
	NAME_OVERHEAD = 64
};

static const struct {
	const char *name;
	pfai_ab_report_kind source;
} built_in[PFAI_AB_BUILT_IN_METRICS] = {
	[PFAI_AB_RATE] = {"presents/10s", PFAI_AB_REPORT_KINDS},
	[PFAI_AB_FRAME_MS] = {"frame ms", PFAI_AB_REPORT_KINDS},
	[PFAI_AB_GPU_BUSY] = {"GPU busy ms/frame", PFAI_AB_PRESENT},
	[PFAI_AB_GPU_GAPS] = {"GPU idle gaps ms/frame", PFAI_AB_PRESENT},
	[PFAI_AB_GPUTIME_MS] = {"gputime ms/present", PFAI_AB_GPUTIME},
	[PFAI_AB_COMMITTER] = {"committer us/commit", PFAI_AB_DRAW},
	[PFAI_AB_ROOM_WAIT] = {"room wait us/draw", PFAI_AB_DRAW},
	[PFAI_AB_DRAIN] = {"drain ms/report", PFAI_AB_DRAW},
	[PFAI_AB_SYNCWAIT_MS] = {"syncwait GPU ms/report", PFAI_AB_SYNCWAIT},
	[PFAI_AB_DRAIN_PER_FRAME] = {"drain ms/frame", PFAI_AB_DRAW},
	[PFAI_AB_SYNCWAIT_PER_FRAME] = {"syncwait GPU ms/frame", PFAI_AB_SYNCWAIT},
};

pfa_status pfai_ab_model_init(pfai_ab_model *model, pfa_ctx *ctx, const char *name,
			      const pfa_absplit_opts *opts)
{
	*model = (pfai_ab_model){.ctx = ctx, .name = name, .opts = opts};
	pfai_intern_init(&model->metric_names, ctx);
	pfai_intern_init(&model->arm_names, ctx);
	for (size_t i = 0; i < PFAI_AB_BUILT_IN_METRICS; i++) {
		uint32_t id = 0;
		PFAI_TRY(pfai_ab_metric_id(model, pfai_span_of(built_in[i].name), &id));
		model->metrics[id].source = built_in[i].source;
	}
	pfai_ab_metric *metrics = model->metrics;
	metrics[PFAI_AB_RATE].higher_is_better = true;
	metrics[PFAI_AB_RATE].judged_by = PFAI_AB_FRAME_MS;
	metrics[PFAI_AB_DRAIN].judged_by = PFAI_AB_DRAIN_PER_FRAME;
	metrics[PFAI_AB_SYNCWAIT_MS].judged_by = PFAI_AB_SYNCWAIT_PER_FRAME;
	metrics[PFAI_AB_DRAIN_PER_FRAME].derived = true;
	metrics[PFAI_AB_SYNCWAIT_PER_FRAME].derived = true;
	return PFA_OK;
}

void pfai_ab_model_release(pfai_ab_model *model)
{
	free(model->runs);
	free(model->phases);
	free(model->cells);
	free(model->metrics);
	free(model->arm_places);
	pfai_intern_release(&model->metric_names);
	pfai_intern_release(&model->arm_names);
	pfai_arena_release(&model->text);
	pfai_buf_release(&model->scratch);
}

pfa_status pfai_ab_charge(pfai_ab_model *model, uint64_t bytes)
{
	model->bytes_held += bytes;
	if (model->bytes_held > model->ctx->limits[PFA_LIMIT_INPUT_BYTES] ||
	    model->phase_count >= UINT32_MAX)
		return pfai_fail_limit(model->ctx, PFA_LIMIT_INPUT_BYTES, model->name, model->line);
	return PFA_OK;
}

/* Names are made valid UTF-8 first, so that two which would print alike are one. */
static pfa_status intern_name(pfai_ab_model *model, pfai_intern *table, pfai_span name,
			      uint32_t *id, bool *is_new)
{
	if (!pfai_utf8_is_clean(name)) {
		pfai_buf_clear(&model->scratch);
		pfai_utf8_add_legacy(&model->scratch, name);
		PFAI_TRY(pfai_buf_status(model->ctx, &model->scratch));
		name = pfai_buf_span(&model->scratch);
	}
	size_t known = table->count;
	*id = pfai_intern_add(table, name);
	if (*id == PFAI_NO_ID)
		return pfai_nomem(model->ctx);
	*is_new = *id == known;
	return *is_new ? pfai_ab_charge(model, name.size + NAME_OVERHEAD) : PFA_OK;
}

pfa_status pfai_ab_metric_id(pfai_ab_model *model, pfai_span name, uint32_t *id)
{
	bool is_new = false;
	if (!PFAI_RESERVE(model->metrics, model->metric_capacity, model->metric_names.count + 1))
		return pfai_nomem(model->ctx);
	PFAI_TRY(intern_name(model, &model->metric_names, name, id, &is_new));
	if (!is_new)
		return PFA_OK;
	const pfa_absplit_opts *opts = model->opts;
	name = model->metric_names.keys[*id];
	model->metrics[*id] = (pfai_ab_metric){
		.source = PFAI_AB_REPORT_KINDS,
		.judged_by = PFAI_NO_ID,
		.higher_is_better = pfai_ab_is_listed(opts, PFAI_AB_HIGHER_IS_BETTER, name),
		.hidden = pfai_ab_first_name(opts, PFAI_AB_METRICS) &&
			  !pfai_ab_is_listed(opts, PFAI_AB_METRICS, name),
	};
	return PFA_OK;
}

pfa_status pfai_ab_start_run(pfai_ab_model *model, pfai_span config, double settle_seconds)
{
	PFAI_TRY(pfai_ab_charge(model, sizeof(pfai_ab_run) + config.size));
	const char *text = config.size ? pfai_arena_text(&model->text, config) : NULL;
	if ((config.size && !text) ||
	    !PFAI_RESERVE(model->runs, model->run_capacity, model->run_count + 1))
		return pfai_nomem(model->ctx);
	model->runs[model->run_count++] = (pfai_ab_run){
		.first_phase = model->phase_count,
		.first_cell = model->cell_count,
		.config = text,
		.settle_seconds = settle_seconds,
	};
	return PFA_OK;
}

static pfa_status place_arm(pfai_ab_model *model, pfai_span name, pfai_ab_phase *phase)
{
	bool is_new = false;
	if (!PFAI_RESERVE(model->arm_places, model->arm_capacity, model->arm_names.count + 1))
		return pfai_nomem(model->ctx);
	PFAI_TRY(intern_name(model, &model->arm_names, name, &phase->arm, &is_new));
	struct pfai_ab_arm_place *place = &model->arm_places[phase->arm];
	if (is_new || place->run_count != model->run_count) {
		pfai_ab_run *run = pfai_ab_last_run(model);
		if (run->arm_count == PFAI_AB_MAX_ARMS)
			return pfai_fail(model->ctx, PFA_ERR_UNSUPPORTED,
					 "%s:%" PRIu64 ": '%.*s' is one more than the %d arms that "
					 "a run may have; an arm's name must be the same each time",
					 model->name, model->line, PFAI_SPAN_ARGS(name),
					 PFAI_AB_MAX_ARMS);
		*place = (struct pfai_ab_arm_place){model->run_count, run->arm_count++};
	}
	phase->arm_position = place->position;
	return PFA_OK;
}

pfa_status pfai_ab_begin_phase(pfai_ab_model *model, pfai_span arm, uint64_t index,
			       pfai_ab_clock clock)
{
	pfai_ab_phase phase = {
		.index = index,
		.line = model->line,
		.end_present = PFA_ABSPLIT_NO_PRESENT,
		.begin = clock,
		.settle = pfai_ab_no_clock(),
		.rate = NAN,
	};
	PFAI_TRY(pfai_ab_charge(model, sizeof(phase)));
	PFAI_TRY(place_arm(model, arm, &phase));
	if (!PFAI_RESERVE(model->phases, model->phase_capacity, model->phase_count + 1))
		return pfai_nomem(model->ctx);
	model->phases[model->phase_count++] = phase;
	model->phase_open = true;
	model->open_first_cell = model->cell_count;
	return PFA_OK;
}

void pfai_ab_settle_phase(pfai_ab_model *model, pfai_ab_clock clock)
{
	pfai_ab_phase *phase = &model->phases[model->phase_count - 1];
	phase->settle = clock;
	phase->settled = true;
	phase->samples = 0;
	memset(phase->reports, 0, sizeof(phase->reports));
	pfai_ab_last_run(model)->settles = true;
	/* The previous phase's counters may have arrived in between, and stay. */
	for (size_t i = model->open_first_cell; i < model->cell_count; i++)
		if (model->cells[i].phase == model->phase_count - 1)
			model->cells[i].sum = model->cells[i].weight = 0;
}

void pfai_ab_end_phase(pfai_ab_model *model, pfai_ab_ending ending)
{
	if (model->phase_open)
		model->phases[model->phase_count - 1].ending = ending;
	model->phase_open = false;
}

static pfai_ab_cell *latest_cell(const pfai_ab_model *model, size_t phase, uint32_t metric)
{
	size_t latest = model->metrics[metric].latest_cell;
	return latest && model->cells[latest - 1].phase == phase ? &model->cells[latest - 1] : NULL;
}

pfa_status pfai_ab_add(pfai_ab_model *model, const pfai_ab_phase *phase, uint32_t metric,
		       double sum, double weight)
{
	uint32_t position = (uint32_t)(phase - model->phases);
	pfai_ab_cell *cell = latest_cell(model, position, metric);
	if (cell) {
		cell->sum += sum;
		cell->weight += weight;
		return PFA_OK;
	}
	PFAI_TRY(pfai_ab_charge(model, sizeof(*cell)));
	if (!PFAI_RESERVE(model->cells, model->cell_capacity, model->cell_count + 1))
		return pfai_nomem(model->ctx);
	model->cells[model->cell_count++] = (pfai_ab_cell){position, metric, sum, weight};
	model->metrics[metric].latest_cell = model->cell_count;
	return PFA_OK;
}

double pfai_ab_open_value(const pfai_ab_model *model, uint32_t metric)
{
	const pfai_ab_cell *cell = latest_cell(model, model->phase_count - 1, metric);
	return cell && cell->weight > 0 ? cell->sum / cell->weight : NAN;
}

pfa_status pfai_ab_warn_tally(pfa_ctx *ctx, pfa_warnings *warnings, const pfai_ab_model *model,
			      pfai_ab_tally tally, const char *what)
{
	char more[48] = "";
	if (tally.count == 0)
		return PFA_OK;
	if (tally.count > 1)
		pfai_format(ctx, more, sizeof(more), " (and %" PRIu64 " more like it)",
			    tally.count - 1);
	return pfai_warn(ctx, warnings, "%s:%" PRIu64 ": %s%s", model->name, tally.first_line, what,
			 more);
}
