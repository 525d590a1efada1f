tool_sources += {
  'pfa-absplit': [
    files('charts.c', 'html.c', 'json.c', 'main.c', 'tables.c', 'text.c', 'words.c'),
    embed.process('absplit.css'),
  ],
}
