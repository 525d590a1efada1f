rank_jobs = files('jobs.c')

test_programs += {
  'rank-formats': [files('formats.c'), rank_jobs],
  'rank-grouping': [files('grouping.c'), rank_jobs],
  'rank-logs': [files('logs.c'), rank_jobs],
  'rank-tool': files('tool.c'),
  'rank-limits': files('limits.c'),
  'rank-mpi': files('mpi.c'),
}
corpus_programs += {'rank-corpus': [files('corpus.c'), rank_jobs]}
fault_programs += {'rank-faults': files('faults.c')}
fuzz_targets += {'rank-dumps': {'sources': files('../fuzz/rank_dumps.c'), 'seeds': ['rank']}}
