compare_sources = [files('figures.c', 'json.c', 'main.c', 'text.c', 'wording.c')]
if import('fs').exists('pages/meson.build')
  subdir('pages')
else
  compare_sources += files('no_pages.c')
endif
tool_sources += {'pfa-compare': compare_sources}
