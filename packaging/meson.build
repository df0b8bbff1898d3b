# The man page and the completion come from the tables of the program just built.
if meson.can_run_host_binaries()
  write_manual = executable('write-manual',
    'manual/completion.c',
    'manual/help.c',
    'manual/main.c',
    'manual/man_page.c',
    dependencies: bench_dep,
  )
  custom_target(output: 'poolbench.1', command: [write_manual, 'man', poolbench], capture: true,
                install: true, install_dir: get_option('mandir') / 'man1')
  custom_target(output: 'poolbench.bash', command: [write_manual, 'bash', poolbench], capture: true,
                install: true, install_dir: get_option('datadir') / 'bash-completion/completions')
endif
