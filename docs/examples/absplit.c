/* Prints what each arm does to each metric of a log's last run: absplit LOG */
#include <perfanalysis/ab_split.h>

#include <stdio.h>

static void print_effects(const pfa_absplit *split, size_t run)
{
	for (size_t metric = 0; metric < pfa_absplit_metric_count(split, run); metric++) {
		for (size_t i = 0; i < pfa_absplit_effect_count(split, run, metric); i++) {
			const pfa_absplit_effect *e = pfa_absplit_effect_at(split, run, metric, i);
			printf("%s, %s: %+.3g (%+.3g to %+.3g)%s\n", e->arm, e->metric,
			       e->difference, e->low, e->high,
			       e->verdict == PFA_ABSPLIT_UNCLEAR ? "" : ", significant");
		}
	}
}

int main(int argc, char **argv)
{
	pfa_ctx *ctx = argc == 2 ? pfa_ctx_new() : NULL;
	pfa_input *log = NULL;
	pfa_absplit *split = NULL;
	if (!ctx) {
		fputs("usage: absplit LOG\n", stderr);
		return 2;
	}
	int failed =
		pfa_input_from_path(ctx, argv[1], &log) || pfa_absplit_run(ctx, log, NULL, &split);
	if (failed)
		fprintf(stderr, "%s\n", pfa_ctx_error_message(ctx));
	else
		print_effects(split, pfa_absplit_run_count(split) - 1);
	pfa_absplit_free(split);
	pfa_input_free(log);
	pfa_ctx_free(ctx);
	return failed;
}
