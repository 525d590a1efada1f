#include "um/report_writer.h"

#include <inttypes.h>
#include <stdio.h>

const char *const direction_keys[3] = {"host_to_device", "device_to_host", "device_to_device"};
static const char *const direction_labels[3] = {"Host To Device", "Device To Host",
						"Device To Device"};
static const char *const trigger_keys[5] = {"gpu_page_fault", "cpu_page_fault", "prefetch",
					    "ttm_eviction", "unknown"};
static const char *const trigger_labels[5] = {
	"GPU page fault:", "CPU page fault:", "Prefetch:", "TTM eviction:", "Unknown:"};
static const char *const names[] = {
	"gfx942 (via AMD EPYC 9654 96-Core Processor)",
	"GPU 3 (via CPU 0)",
	"gfx90a (via Intel(R) Xeon(R) Gold 6338 CPU @ 2.00GHz      )",
	"odd \"quoted\" (7)\" name (8)",
	" Total Page Faults: 0 Count Avg Size Bandwidth Host To Device",
	"Radeon\xe2\x84\xa2 \xc3\xa9 \\",
	"",
};

/* Often zero, at a unit's edge, or on a tie in the fourth decimal. */
static uint64_t random_amount(uint64_t *seed, uint64_t step)
{
	uint64_t edge = step;
	for (uint64_t n = random_below(seed, 3); n > 0; n--)
		edge *= step;
	switch (random_below(seed, 6)) {
	case 0:
		return 0;
	case 1:
		return edge - random_below(seed, 3);
	case 2:
		return edge / 32 * (1 + random_below(seed, 9999));
	default:
		return random_below(seed, UINT64_C(2) << random_below(seed, 36));
	}
}

static bucket random_bucket(uint64_t *seed)
{
	bucket out = {.min = UINT64_MAX};
	for (uint64_t kinds = 1 + random_below(seed, 4); kinds > 0; kinds--) {
		uint64_t size = random_amount(seed, 1024), time = random_amount(seed, 1000);
		uint64_t times = 1;
		if (random_below(seed, 3) == 0)
			times += random_below(
				seed, size < 1 << 20 && time < 1 << 20 ? UINT64_C(1) << 36 : 9999);
		out.count += times;
		out.total += times * size;
		out.time += times * time;
		out.min = size < out.min ? size : out.min;
		out.max = size > out.max ? size : out.max;
	}
	out.average = (double)out.total / (double)out.count;
	out.throughput = out.time ? (double)out.total / (double)out.time : 0;
	return out;
}

report random_report(uint64_t *seed)
{
	report out = {.device_count = random_below(seed, MOST_DEVICES + 1)};
	out.xnack = random_below(seed, 2);
	uint32_t id = 0;
	for (size_t i = 0; i < out.device_count; i++) {
		id += (uint32_t)random_below(seed, 3);
		out.devices[i] = (device){id++, names[random_below(seed, COUNT(names))]};
		uint64_t used = 1 + random_below(seed, 7);
		for (size_t direction = 0; direction < 3; direction++) {
			if (used >> direction & 1)
				out.devices[i].buckets[direction] = random_bucket(seed);
			out.triggers[random_below(seed, 5)] +=
				out.devices[i].buckets[direction].count;
		}
	}
	/* Events that land in no bucket. */
	size_t trigger = random_below(seed, 5);
	out.triggers[trigger] += random_below(seed, 3);
	out.faults = random_amount(seed, 1000) + (out.device_count == 0);
	return out;
}

static void put_amount(FILE *out, int width, uint64_t amount, uint64_t step,
		       const char *const *units)
{
	char text[48];
	size_t unit = 0;
	uint64_t scale = 1;
	for (; unit < 3 && amount >= scale * step; unit++)
		scale *= step;
	if (unit)
		snprintf(text, sizeof text, "%.4f%s", (double)amount / (double)scale, units[unit]);
	else
		snprintf(text, sizeof text, "%" PRIu64 "%s", amount, units[0]);
	fprintf(out, "  %*s", width, text);
}

static void put_row(FILE *out, const bucket *row, const char *label)
{
	static const char *const sizes[] = {"B", "KB", "MB", "GB"};
	static const char *const times[] = {"ns", "us", "ms", "s"};
	fprintf(out, "%9" PRIu64, row->count);
	put_amount(out, 8, (uint64_t)row->average, 1024, sizes);
	put_amount(out, 8, row->min, 1024, sizes);
	put_amount(out, 8, row->max, 1024, sizes);
	put_amount(out, 10, row->total, 1024, sizes);
	put_amount(out, 11, row->time, 1000, times);
	fprintf(out, "  %9.2f GB/s  %s\n", row->throughput, label);
}

char *report_text(const report *from)
{
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);
	fputs("==4242== Unified Memory profiling result:\n", out);
	for (const device *d = from->devices; d < from->devices + from->device_count; d++) {
		fprintf(out, " Device \"%s (%" PRIu32 ")\"\n", d->name, d->id);
		fputs("    Count  Avg Size  Min Size  Max Size  Total Size  Total Time    "
		      "Migration Throughput  Name\n",
		      out);
		for (size_t i = 0; i < 3; i++)
			if (d->buckets[i].count)
				put_row(out, &d->buckets[i], direction_labels[i]);
		fputc('\n', out);
	}
	fprintf(out, " Total Page Faults: %" PRIu64 "\n", from->faults);
	const char *heading = "\n Migration Triggers:\n";
	for (size_t i = 0; i < 5; i++) {
		if (!from->triggers[i])
			continue;
		fprintf(out, "%s   %-16s%10" PRIu64 "\n", heading, trigger_labels[i],
			from->triggers[i]);
		heading = "";
	}
	fclose(out);
	return text;
}

static json_t *bucket_json(const bucket *from)
{
	return json_pack("{sI sI sI sI sI sf sf}", "count", (json_int_t)from->count,
			 "total_size_bytes", (json_int_t)from->total, "min_size_bytes",
			 (json_int_t)from->min, "max_size_bytes", (json_int_t)from->max,
			 "total_time_ns", (json_int_t)from->time, "avg_size_bytes", from->average,
			 "migration_throughput_gbps", from->throughput);
}

json_t *report_json(const report *from)
{
	json_t *devices = json_array(), *triggers = json_object();
	for (const device *d = from->devices; d < from->devices + from->device_count; d++) {
		json_t *migrations = json_object();
		for (size_t i = 0; i < 3; i++)
			json_object_set_new(migrations, direction_keys[i],
					    bucket_json(&d->buckets[i]));
		json_array_append_new(devices,
				      json_pack("{sI ss so}", "device_id", (json_int_t)d->id,
						"device_name", d->name, "migrations", migrations));
	}
	for (size_t i = 0; i < 5; i++)
		json_object_set_new(triggers, trigger_keys[i],
				    json_integer((json_int_t)from->triggers[i]));
	return json_pack("{so s{sI sb so}}", "devices", devices, "summary", "total_page_faults",
			 (json_int_t)from->faults, "xnack_enabled", from->xnack,
			 "migration_triggers", triggers);
}
