project('libdeflate', 'c', version: '1.14', default_options: ['warning_level=0'])

# The tests compress their own inputs, so both directions are built.
sources = []
foreach name : [
  'adler32', 'crc32', 'utils', 'x86/cpu_features', 'arm/cpu_features',
  'deflate_decompress', 'gzip_decompress', 'zlib_decompress',
  'deflate_compress', 'gzip_compress', 'zlib_compress',
]
  sources += 'lib/' + name + '.c'
endforeach

library = static_library('deflate', sources, pic: true)
meson.override_dependency(
  'libdeflate',
  declare_dependency(link_with: library, include_directories: include_directories('.', is_system: true)),
)
