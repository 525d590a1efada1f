if import('fs').exists('formats/meson.build')
  subdir('formats')
endif
