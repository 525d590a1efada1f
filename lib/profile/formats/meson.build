lib_sources += files(
  'cpuprofile.c',
  'events.c',
  'folded.c',
  'formats.c',
  'gather.c',
  'names.c',
  'perf_line.c',
  'perf_script.c',
  'simpleperf.c',
  'speedscope.c',
  'unread.c',
)
