ab_support = files('support.c', 'walk.c')
test_programs += {
  'ab-logs': [files('logs.c'), ab_support],
  'ab-tables': [files('tables.c'), ab_support],
  'ab-api': [files('api.c'), ab_support],
  'ab-tool': files('expected.c', 'tool.c'),
  'ab-limits': files('limits.c'),
}
corpus_programs += {'ab-corpus': files('corpus.c', 'expected.c')}
fault_programs += {'ab-faults': files('faults.c', 'walk.c')}
fuzz_targets += {
  'ab-log': {'sources': files('../fuzz/ab_log.c', 'fuzzing.c', 'walk.c'), 'seeds': ['ab/logs']},
  'ab-table': {'sources': files('../fuzz/ab_table.c', 'fuzzing.c', 'walk.c'), 'seeds': ['ab/tables']},
}
