fuzz_targets = static_library('fuzz_targets', 'targets.c', dependencies: bench_dep)

test('fuzz-corpus',
  executable('test_corpus', 'test_corpus.c',
    link_with: [fuzz_targets, bench_test_support],
    dependencies: [bench_dep, cmocka_dep],
  ),
  env: {'CORPUS': meson.current_source_dir() / 'corpus'},
  suite: 'fuzz',
  timeout: 300,
)

# Built by tests/fuzz/run, with clang.
executable('fuzzer', 'fuzzer.c',
  link_with: fuzz_targets,
  link_args: '-fsanitize=fuzzer',
  dependencies: bench_dep,
  build_by_default: false,
)
