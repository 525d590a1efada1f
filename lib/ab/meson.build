# Bytes go through reader.c to the log or table readers, which fill model.c. analyse.c makes the
# result from that model alone.
lib_sources += files(
  'analyse.c',
  'estimate.c',
  'explain.c',
  'gate.c',
  'judge.c',
  'log.c',
  'log_markers.c',
  'log_reports.c',
  'log_samples.c',
  'means.c',
  'model.c',
  'options.c',
  'reader.c',
  'result.c',
  'scan.c',
  'table.c',
  'table_cells.c',
  'table_header.c',
  'table_numbers.c',
)
