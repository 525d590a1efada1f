tool_sources += {
  'pfa-umcheck': files('json.c', 'junit.c', 'main.c', 'report.c', 'summary.c', 'text.c'),
}
