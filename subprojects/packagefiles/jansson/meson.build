project('jansson', 'c', version: '2.14', default_options: ['warning_level=0'])

configure_file(output: 'jansson_private_config.h', configuration: {})
configure_file(
  input: 'src/jansson_config.h.in',
  output: 'jansson_config.h',
  configuration: {
    'json_inline': 'inline',
    'json_have_long_long': 1,
    'json_have_localeconv': 1,
    'json_have_atomic_builtins': 1,
    'json_have_sync_builtins': 1,
  },
)

flags = ['-DUSE_URANDOM', '-D_GNU_SOURCE']
foreach feature : [
  'STDINT_H', 'UNISTD_H', 'FCNTL_H', 'SCHED_H', 'SCHED_YIELD', 'ATOMIC_BUILTINS',
  'OPEN', 'READ', 'CLOSE',
]
  flags += '-DHAVE_' + feature
endforeach

sources = []
foreach name : [
  'dump', 'error', 'hashtable', 'hashtable_seed', 'load', 'memory', 'pack_unpack',
  'strbuffer', 'strconv', 'utf', 'value', 'version',
]
  sources += 'src/' + name + '.c'
endforeach

includes = include_directories('.', 'src', is_system: true)
library = static_library('jansson', sources, c_args: flags, include_directories: includes, pic: true)
meson.override_dependency('jansson', declare_dependency(link_with: library, include_directories: includes))
