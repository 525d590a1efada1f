/* Thousands of sound reports give no finding; one planted fault in each gives its rule and place.
 */
#include "um/checking.h"
#include "um/report_writer.h"

#include <stdlib.h>
#include <string.h>

enum {
	REPORTS = 4000
};

/* A report about to be spoilt, and a bucket of it that has migrations. */
typedef struct victim {
	uint64_t *seed;
	report report;
	device *device;
	bucket *bucket;
	json_t *json_bucket;
	/* What the finding's JSON path must contain. */
	const char *path;
} victim;

static const char *stat_path(const victim *v, const char *key)
{
	return text_of("$.devices[%td].migrations.%s.%s", v->device - v->report.devices,
		       direction_keys[v->bucket - v->device->buckets], key);
}

/* Enough to show in the text's four decimals, and to pass the tolerances. */
static uint64_t noticeably_more(uint64_t value)
{
	return value + value / 5000 + 2;
}

static void raise_min(victim *v)
{
	v->bucket->min = v->bucket->max + 1;
	v->path = stat_path(v, "min_size_bytes");
}

static void raise_total(victim *v)
{
	v->bucket->total = (v->bucket->count - 1) * v->bucket->max + v->bucket->min + 1;
	v->path = stat_path(v, "total_size_bytes");
}

static void raise_average(victim *v)
{
	v->bucket->average += 0.02 + v->bucket->average * 1e-8;
	v->path = stat_path(v, "avg_size_bytes");
}

static void raise_throughput(victim *v)
{
	v->bucket->throughput += 0.006 + v->bucket->throughput * 1e-8;
	v->path = stat_path(v, "migration_throughput_gbps");
}

static void empty_but_for_time(victim *v)
{
	*v->bucket = (bucket){.time = 1};
	v->path = stat_path(v, "total_time_ns");
}

static void repeat_device(victim *v)
{
	v->report.devices[0] = v->report.devices[1] = *v->device;
	v->report.device_count += v->report.device_count == 1;
	v->path = "$.devices[1].device_id";
}

static void change_figure(victim *v)
{
	static const char *const keys[] = {"count", "total_size_bytes", "min_size_bytes",
					   "max_size_bytes", "total_time_ns"};
	bucket *b = v->bucket;
	uint64_t *figures[] = {&b->count, &b->total, &b->min, &b->max, &b->time};
	size_t which = random_below(v->seed, COUNT(keys));
	*figures[which] = which ? noticeably_more(*figures[which]) : b->count + 1;
	v->path = stat_path(v, keys[which]);
}

static void drop_row(victim *v)
{
	v->bucket->count = 0;
	v->path = stat_path(v, "count");
}

static void drop_device(victim *v)
{
	v->path = text_of("$.devices[%zu]", --v->report.device_count);
}

static void rename_device(victim *v)
{
	v->device->name = "another";
	v->path = "device_name";
}

static void add_fault(victim *v)
{
	v->report.faults++;
	v->path = "$.summary.total_page_faults";
}

static void add_trigger(victim *v)
{
	v->report.triggers[random_below(v->seed, 5)]++;
	v->path = "$.summary.migration_triggers.";
}

static const char *random_key(victim *v)
{
	void *member = json_object_iter(v->json_bucket);
	for (uint64_t n = random_below(v->seed, 7); n > 0; n--)
		member = json_object_iter_next(v->json_bucket, member);
	const char *key = text_of("%s", json_object_iter_key(member));
	v->path = stat_path(v, key);
	return key;
}

static void drop_key(victim *v)
{
	json_object_del(v->json_bucket, random_key(v));
}

static void mistype(victim *v)
{
	static const char *const values[] = {"\"3\"", "null", "true", "[]", "{}"};
	json_t *value =
		json_loads(values[random_below(v->seed, COUNT(values))], JSON_DECODE_ANY, NULL);
	json_object_set_new(v->json_bucket, random_key(v), value);
}

static void negate(victim *v)
{
	json_object_set_new(v->json_bucket, random_key(v), json_integer(-1));
}

typedef struct fault {
	void (*plant)(victim *);
	enum {
		IN_BOTH,
		IN_TEXT,
		IN_JSON
	} where;
	const char *rule;
} fault;

/* The first two need no device. */
static const fault faults[] = {
	{add_fault, IN_TEXT, "mismatch-faults"},
	{add_trigger, IN_TEXT, "mismatch-trigger"},
	{change_figure, IN_TEXT, "mismatch-value"},
	{drop_row, IN_TEXT, "mismatch-row"},
	{drop_device, IN_TEXT, "mismatch-device"},
	{rename_device, IN_TEXT, "mismatch-name"},
	{raise_min, IN_BOTH, "bucket-min-max"},
	{raise_total, IN_BOTH, "bucket-total"},
	{raise_average, IN_BOTH, "bucket-average"},
	{raise_throughput, IN_BOTH, "bucket-throughput"},
	{empty_but_for_time, IN_BOTH, "bucket-empty"},
	{repeat_device, IN_BOTH, "device-duplicate"},
	{drop_key, IN_JSON, "json-missing"},
	{mistype, IN_JSON, "json-type"},
	{negate, IN_JSON, "json-range"},
};

/* Takes over `json`. */
static pfa_umcheck *check_written(const report *for_text, json_t *json)
{
	char *text = report_text(for_text),
	     *dump = json_dumps(json, JSON_INDENT(2) | JSON_SORT_KEYS);
	pfa_umcheck *check = check_bytes(of_text(text), of_text(dump), NO_TRACE);
	free(text);
	free(dump);
	json_decref(json);
	return check;
}

static void aim(victim *v, json_t *json)
{
	size_t position = random_below(v->seed, v->report.device_count), direction;
	v->device = &v->report.devices[position];
	do
		direction = random_below(v->seed, 3);
	while (!v->device->buckets[direction].count);
	v->bucket = &v->device->buckets[direction];
	json_t *device = json_array_get(json_object_get(json, "devices"), position);
	v->json_bucket =
		json_object_get(json_object_get(device, "migrations"), direction_keys[direction]);
}

static bool can_take(const victim *v, const fault *planted)
{
	/* The largest possible total may be more than the JSON can hold. */
	return planted->plant != raise_total ||
	       (double)v->bucket->count * (double)v->bucket->max < 0x1p62;
}

static bool names(const pfa_umcheck *check, const char *rule, const char *path)
{
	for (size_t i = 0; i < pfa_umcheck_finding_count(check); i++) {
		const pfa_umcheck_finding *finding = pfa_umcheck_finding_at(check, i);
		if (finding->severity == PFA_UMCHECK_ERROR && strcmp(finding->rule, rule) == 0 &&
		    finding->json_path && strstr(finding->json_path, path))
			return true;
	}
	return false;
}

static void sound_reports_have_no_findings(void **state)
{
	(void)state;
	uint64_t seed = 6;
	for (size_t i = 0; i < REPORTS; i++) {
		report sound = random_report(&seed);
		assert_rules(check_written(&sound, report_json(&sound)),
			     sound.device_count ? "" : "trace-skipped?");
	}
}

static void each_planted_fault_is_named(void **state)
{
	(void)state;
	uint64_t seed = 6, fault_seed = 7;
	size_t planted_count[COUNT(faults)] = {0};
	for (size_t i = 0; i < REPORTS; i++) {
		victim v = {&fault_seed, random_report(&seed)};
		json_t *json = report_json(&v.report);
		if (v.report.device_count)
			aim(&v, json);
		const fault *planted;
		do
			planted = &faults[random_below(v.seed,
						       v.report.device_count ? COUNT(faults) : 2)];
		while (!can_take(&v, planted));
		planted->plant(&v);
		planted_count[planted - faults]++;
		if (planted->where == IN_BOTH) {
			json_decref(json);
			json = report_json(&v.report);
		}
		pfa_umcheck *check = check_written(&v.report, json);
		if (!names(check, planted->rule, v.path) || pfa_umcheck_passed(check))
			fail_msg("report %zu: wanted %s at %s, got %s", i, planted->rule, v.path,
				 rules_of(check));
		pfa_umcheck_free(check);
	}
	for (size_t i = 0; i < COUNT(faults); i++)
		assert_true(planted_count[i] > 100);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		UM_TEST(sound_reports_have_no_findings),
		UM_TEST(each_planted_fault_is_named),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
