# Bytes go through reader.c to log/ or table/, which fill model.c. analyse/ makes the result from
# that model alone.
lib_sources += files(
  'analyse/analyse.c',
  'analyse/estimate.c',
  'analyse/explain.c',
  'analyse/gate.c',
  'analyse/judge.c',
  'analyse/means.c',
  'log/log.c',
  'log/markers.c',
  'log/reports.c',
  'log/samples.c',
  'log/scan.c',
  'model.c',
  'options.c',
  'reader.c',
  'result.c',
  'table/cells.c',
  'table/header.c',
  'table/numbers.c',
  'table/table.c',
)
