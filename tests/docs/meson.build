if not meson.is_cross_build()
  test('manual', python, args: files('check.py'), suite: 'unit', env: test_env, depends: tools)
endif
