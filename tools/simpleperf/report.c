/* One finished recording, as text and as JSON. */
#include "tool.h"

#include "common/json.h"
#include "common/layout.h"
#include "common/units.h"

void report_as_text(FILE *out, const pfa_simpleperf_info *info)
{
	cli_page page = {out, false};
	cli_print(&page, CLI_PLAIN, "%s: %s sample%s recorded, %s lost, in %s (%s)\n", info->path,
		  cli_grouped(info->samples).text, cli_plural(info->samples),
		  cli_grouped(info->lost_samples).text,
		  cli_duration((double)(info->stopped_ns - info->started_ns)).text,
		  cli_bytes((double)info->bytes).text);
	if (info->converted_path)
		cli_print(&page, CLI_PLAIN, "  for pfa-compare: %s\n", info->converted_path);
}

void report_as_json(json_t *recordings, const pfa_simpleperf_info *info)
{
	json_t *row = cli_json_append(recordings, cli_need(json_object()));
	cli_json_set(row, "path", cli_json_text(info->path));
	cli_json_set(row, "converted_path", cli_json_text(info->converted_path));
	cli_json_set(row, "samples", cli_json_count(info->samples));
	cli_json_set(row, "lost_samples", cli_json_count(info->lost_samples));
	cli_json_set(row, "bytes", cli_json_count(info->bytes));
	cli_json_set(row, "started_ns", cli_need(json_integer(info->started_ns)));
	cli_json_set(row, "stopped_ns", cli_need(json_integer(info->stopped_ns)));
	cli_json_set(row, "unix_offset_ns", cli_need(json_integer(info->unix_offset_ns)));
	cli_json_set(row, "command_exit", cli_need(json_integer(info->command_exit)));
}
