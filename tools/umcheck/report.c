#include "report.h"

#include <string.h>

const char *const stage_names[STAGES] = {"text", "json", "agreement", "trace"};
const char *const trigger_keys[TRIGGERS] = {"gpu_page_fault", "cpu_page_fault", "prefetch",
					    "ttm_eviction", "unknown"};

const char *severity_name(pfa_umcheck_severity severity)
{
	return severity == PFA_UMCHECK_ERROR ? "error" : "warning";
}

const char *name_of_process(const pfa_umcheck_process *process)
{
	return process->text_file ? process->text_file : process->json_file;
}

const pfa_umcheck_finding *next_finding(const pfa_umcheck *check, size_t *cursor, size_t process,
					pfa_umcheck_stage stage)
{
	const pfa_umcheck_finding *finding = pfa_umcheck_finding_at(check, *cursor);
	if (!finding || finding->process != process || finding->stage != stage)
		return NULL;
	++*cursor;
	return finding;
}

const pfa_umcheck_finding *next_trace_finding(const pfa_umcheck *check, size_t *cursor,
					      const pfa_umcheck_trace *trace)
{
	const pfa_umcheck_finding *finding = pfa_umcheck_finding_at(check, *cursor);
	if (!finding || strcmp(finding->file, trace->file) != 0)
		return NULL;
	++*cursor;
	return finding;
}
