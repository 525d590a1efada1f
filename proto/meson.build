proto_sources = []
foreach schema : ['profile', 'simpleperf_report', 'perfetto']
  proto_sources += custom_target(
    schema + '.pb',
    input: [schema + '.proto', schema + '.options'],
    output: [schema + '.pb.c', schema + '.pb.h'],
    command: [
      nanopb_generator, '-q', '-I', meson.current_source_dir(), '-D', '@OUTDIR@',
      '-f', '@INPUT1@', schema + '.proto',
    ],
  )
endforeach
proto_includes = include_directories('.')
