/* The JSON report. */
#include "common/json.h"
#include "report.h"

#include <inttypes.h>

static const char *const direction_keys[DIRECTIONS] = {"host_to_device", "device_to_host",
						       "device_to_device"};
static const char *const outcome_names[] = {"skipped", "passed", "failed"};

static void set_count(json_t *object, const char *key, uint64_t count)
{
	cli_json_set(object, key, cli_json_count(count));
}

static void set_count_or_null(json_t *object, const char *key, uint64_t count, bool present)
{
	cli_json_set(object, key, present ? cli_json_count(count) : json_null());
}

static void set_text(json_t *object, const char *key, const char *text)
{
	cli_json_set(object, key, cli_json_text(text));
}

static void add_finding(json_t *array, const pfa_umcheck_finding *finding)
{
	json_t *object = cli_json_append(array, json_object());
	set_text(object, "severity", severity_name(finding->severity));
	set_text(object, "rule", finding->rule);
	set_text(object, "message", finding->message);
	set_text(object, "file", finding->file);
	set_count_or_null(object, "line", finding->line, finding->line > 0);
	set_text(object, "json_path", finding->json_path);
	set_text(object, "expected", finding->expected);
	set_text(object, "found", finding->found);
	set_text(object, "stage", stage_names[finding->stage]);
	set_count_or_null(object, "process", finding->process, finding->process != PFA_UMCHECK_ALL);
}

static void set_migrations(json_t *parent, const pfa_umcheck_bucket *buckets)
{
	json_t *migrations = cli_json_set(parent, "migrations", json_object());
	for (size_t i = 0; i < DIRECTIONS; i++) {
		json_t *object = cli_json_set(migrations, direction_keys[i], json_object());
		set_count(object, "count", buckets[i].count);
		set_count(object, "total_size_bytes", buckets[i].total_size_bytes);
		set_count(object, "min_size_bytes", buckets[i].min_size_bytes);
		set_count(object, "max_size_bytes", buckets[i].max_size_bytes);
		cli_json_set(object, "mean_size_bytes", cli_json_real(buckets[i].mean_size_bytes));
		set_count(object, "total_time_ns", buckets[i].total_time_ns);
		cli_json_set(object, "throughput_gbps", cli_json_real(buckets[i].throughput_gbps));
	}
}

/* Null if the process has no figures. */
static json_t *set_summary(json_t *parent, const pfa_umcheck *check, size_t process)
{
	const pfa_umcheck_totals *totals = pfa_umcheck_get_totals(check, process);
	json_t *summary = cli_json_set(parent, "summary", totals ? json_object() : json_null());
	if (!totals)
		return summary;
	set_count(summary, "processes", totals->processes);
	set_count(summary, "page_faults", totals->page_faults);
	set_migrations(summary, totals->migrations);

	json_t *triggers = cli_json_set(summary, "triggers", json_object());
	for (size_t i = 0; i < TRIGGERS; i++) {
		json_t *object = cli_json_set(triggers, trigger_keys[i], json_object());
		set_count(object, "count", totals->triggers[i]);
		cli_json_set(object, "share", cli_json_real(totals->trigger_shares[i]));
	}
	json_t *devices = cli_json_set(summary, "devices", json_array());
	for (size_t i = 0; i < pfa_umcheck_device_count(check, process); i++) {
		const pfa_umcheck_device *device = pfa_umcheck_device_at(check, process, i);
		json_t *object = cli_json_append(devices, json_object());
		set_count(object, "device_id", device->id);
		set_text(object, "device_name", device->name);
		set_migrations(object, device->migrations);
	}
	return summary;
}

static void set_hints(json_t *summary, const pfa_umcheck *check)
{
	json_t *hints = cli_json_set(summary, "hints", json_array());
	for (size_t i = 0; i < pfa_umcheck_hint_count(check); i++) {
		json_t *object = cli_json_append(hints, json_object());
		set_text(object, "name", pfa_umcheck_hint_at(check, i)->name);
		set_text(object, "text", pfa_umcheck_hint_at(check, i)->text);
	}
}

static void add_process(json_t *array, const report *report, size_t position)
{
	const pfa_umcheck_process *process = pfa_umcheck_process_at(report->check, position);
	const pfa_umcheck_trace *trace = pfa_umcheck_trace_at(report->check, process->trace);
	json_t *object = cli_json_append(array, json_object());
	set_count_or_null(object, "pid", process->pid, process->pid > 0);
	cli_json_set(object, "passed", json_boolean(process->passed));
	set_text(object, "text_file", process->text_file);
	set_text(object, "json_file", process->json_file);
	set_text(object, "trace_file", trace ? trace->file : NULL);
	cli_json_set(object, "fault_only", json_boolean(process->fault_only));
	cli_json_set(object, "xnack_enabled", json_boolean(process->xnack_enabled));
	json_t *stages = cli_json_set(object, "stages", json_object());
	for (size_t i = 0; i < STAGES; i++)
		set_text(stages, stage_names[i], outcome_names[process->outcomes[i]]);
	if (report->with_summary)
		set_summary(object, report->check, position);
}

static void add_counter(json_t *array, const pfa_umcheck_counter *counter)
{
	/* As text, since most JSON readers would round it. */
	char uuid[24];
	snprintf(uuid, sizeof uuid, "%" PRIu64, counter->uuid);
	json_t *object = cli_json_append(array, json_object());
	set_text(object, "name", counter->name);
	set_text(object, "unit", counter->unit);
	set_text(object, "uuid", uuid);
	set_count_or_null(object, "pid", counter->pid, counter->pid > 0);
	set_count(object, "samples", counter->samples);
	cli_json_set(object, "last_value", cli_json_real(counter->last_value));
}

static void add_trace(json_t *array, const pfa_umcheck *check, size_t position)
{
	const pfa_umcheck_trace *trace = pfa_umcheck_trace_at(check, position);
	json_t *object = cli_json_append(array, json_object());
	set_text(object, "file", trace->file);
	cli_json_set(object, "decoded", json_boolean(trace->decoded));
	cli_json_set(object, "complete", json_boolean(trace->complete));
	set_count(object, "packets", trace->packets);
	set_count(object, "compressed_packets", trace->compressed_packets);
	set_count(object, "inflated_bytes", trace->inflated_bytes);
	set_count(object, "descriptors", trace->descriptors);
	set_count(object, "process_descriptors", trace->process_descriptors);
	set_count(object, "tracks", trace->tracks);
	set_count(object, "processes", trace->processes);
	set_count_or_null(object, "pid", trace->pid, trace->pid > 0);
	json_t *counters = cli_json_set(object, "counters", json_array());
	for (size_t i = 0; i < pfa_umcheck_counter_count(check, position); i++)
		add_counter(counters, pfa_umcheck_counter_at(check, position, i));
}

void write_json(const report *report)
{
	const pfa_umcheck *check = report->check;
	json_t *root = cli_need(json_object());
	cli_json_set(root, "passed", json_boolean(check && pfa_umcheck_passed(check)));
	set_text(root, "error", report->failure);
	json_t *findings = cli_json_set(root, "findings", json_array());
	cli_json_set(root, "warnings",
		     check ? cli_json_warnings(pfa_umcheck_warnings(check)) : json_array());
	json_t *processes = cli_json_set(root, "processes", json_array());
	json_t *traces = cli_json_set(root, "traces", json_array());
	if (check) {
		for (size_t i = 0; i < pfa_umcheck_finding_count(check); i++)
			add_finding(findings, pfa_umcheck_finding_at(check, i));
		for (size_t i = 0; i < pfa_umcheck_process_count(check); i++)
			add_process(processes, report, i);
		for (size_t i = 0; i < pfa_umcheck_trace_count(check); i++)
			add_trace(traces, check, i);
		if (report->with_summary)
			set_hints(set_summary(root, check, PFA_UMCHECK_ALL), check);
	}
	cli_json_write(report->page.out, root);
}
