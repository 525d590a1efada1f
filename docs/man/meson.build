scdoc = find_program('scdoc', required: false, native: true)
if not scdoc.found()
  subdir_done()
endif

pages = {'libperfanalysis': '7'}
foreach name, sources : tool_sources
  pages += {name: '1'}
endforeach
foreach name, section : pages
  custom_target(
    input: '@0@.@1@.scd'.format(name, section),
    output: '@0@.@1@'.format(name, section),
    command: scdoc,
    feed: true,
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man' + section,
  )
endforeach
