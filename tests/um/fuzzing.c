#include "um/fuzzing.h"

#include <perfanalysis/um_validate.h>

#include <string.h>

#define EMPTY_BUCKET                                                                     \
	"{\"count\":0,\"total_size_bytes\":0,\"min_size_bytes\":0,\"max_size_bytes\":0," \
	"\"avg_size_bytes\":0,\"total_time_ns\":0,\"migration_throughput_gbps\":0}"

static const char *const sound_parts[] = {
	[FUZZ_TEXT] = "==41201== Unified Memory profiling result:\n Device \"gpu (2)\"\n"
		      "Count Avg Size Total Size Migration Throughput Name\n"
		      "1 8B 8B 8B 8B 4ns 2.00 GB/s Host To Device\n Total Page Faults: 14\n"
		      "Prefetch: 1\n",
	[FUZZ_JSON] = "{\"devices\":[{\"device_id\":2,\"device_name\":\"gpu\",\"migrations\":{"
		      "\"host_to_device\":{\"count\":1,\"total_size_bytes\":8,\"min_size_bytes\":8,"
		      "\"max_size_bytes\":8,\"avg_size_bytes\":8,\"total_time_ns\":4,"
		      "\"migration_throughput_gbps\":2},\"device_to_host\":" EMPTY_BUCKET
		      ",\"device_to_device\":" EMPTY_BUCKET "}}],\"summary\":{"
		      "\"total_page_faults\":14,\"xnack_enabled\":true,\"migration_triggers\":{"
		      "\"gpu_page_fault\":0,\"cpu_page_fault\":0,\"prefetch\":1,\"ttm_eviction\":0,"
		      "\"unknown\":0}}}",
	[FUZZ_TRACE] = "Unified Memory Page Faults",
};

static void check_findings(const pfa_umcheck *check)
{
	bool passed = true;
	for (size_t i = 0; i < pfa_umcheck_finding_count(check); i++) {
		const pfa_umcheck_finding *finding = pfa_umcheck_finding_at(check, i);
		fuzz_require(finding->rule && finding->message && finding->file &&
			     finding->expected && finding->found);
		fuzz_check_text(finding->message);
		fuzz_check_text(finding->expected);
		fuzz_check_text(finding->found);
		passed &= finding->severity != PFA_UMCHECK_ERROR;
	}
	const pfa_umcheck_process *process = pfa_umcheck_process_at(check, 0);
	fuzz_require(passed == pfa_umcheck_passed(check) && passed == process->passed);
	fuzz_require(process->outcomes[PFA_UMCHECK_STAGE_JSON] != PFA_UMCHECK_PASSED ||
		     pfa_umcheck_get_totals(check, 0));
	fuzz_check_warnings(pfa_umcheck_warnings(check));
}

static void check_names(const pfa_umcheck *check)
{
	for (size_t i = 0; i < pfa_umcheck_device_count(check, 0); i++)
		fuzz_check_text(pfa_umcheck_device_at(check, 0, i)->name);
	for (size_t i = 0; i < pfa_umcheck_counter_count(check, 0); i++) {
		fuzz_check_text(pfa_umcheck_counter_at(check, 0, i)->name);
		fuzz_check_text(pfa_umcheck_counter_at(check, 0, i)->unit);
	}
}

void fuzz_process(fuzzed_part part, const uint8_t *data, size_t size)
{
	pfa_ctx *ctx = fuzz_context();
	pfa_input *inputs[3] = {NULL};
	for (fuzzed_part i = FUZZ_TEXT; i <= FUZZ_TRACE; i++) {
		const void *bytes = i == part ? (const void *)data : sound_parts[i];
		fuzz_require(pfa_input_from_memory(ctx, bytes, i == part ? size : strlen(bytes),
						   NULL, &inputs[i]) == PFA_OK);
	}
	pfa_umcheck *check;
	pfa_status status = pfa_umcheck_run_pair(ctx, inputs[FUZZ_TEXT], inputs[FUZZ_JSON],
						 inputs[FUZZ_TRACE], NULL, &check);
	fuzz_check_status(ctx, status);
	fuzz_require(status == PFA_OK || status == PFA_ERR_LIMIT);
	if (check) {
		check_findings(check);
		check_names(check);
	}
	pfa_umcheck_free(check);
	for (size_t i = 0; i < 3; i++)
		pfa_input_free(inputs[i]);
	pfa_ctx_free(ctx);
}
