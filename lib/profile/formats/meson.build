lib_sources += files('formats.c')
