project('cmocka', 'c', version: '1.1.5', default_options: ['warning_level=0'])

flags = ['-D_GNU_SOURCE']
foreach feature : ['SIGNAL_H', 'STRINGS_H', 'INTTYPES_H', 'SIGLONGJMP', 'STRSIGNAL']
  flags += '-DHAVE_' + feature
endforeach

includes = include_directories('include', is_system: true)
library = static_library('cmocka', 'src/cmocka.c', c_args: flags, include_directories: includes, pic: true)
meson.override_dependency('cmocka', declare_dependency(link_with: library, include_directories: includes))
