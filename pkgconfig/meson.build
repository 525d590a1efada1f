import('pkgconfig').generate(
  libperfanalysis,
  name: 'libperfanalysis',
  filebase: 'libperfanalysis',
  description: 'Profile comparison, A/B logs, unified-memory reports, recording and hung ranks',
)
