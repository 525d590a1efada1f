compare_sources = [files('figures.c', 'json.c', 'main.c', 'text.c', 'wording.c')]
subdir('pages')
tool_sources += {'pfa-compare': compare_sources}
