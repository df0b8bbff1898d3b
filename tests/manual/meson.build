test('manual-links', find_program('links.sh'), suite: 'manual', timeout: 300)
test('manual-tuner-table', find_program('tuner-table.sh'), suite: 'manual', timeout: 300)

# Each page, and what its commands must print.
foreach page, expected : {
  'size-a-service': ['^Verdict: healthy', '^OK', '<Executor name="pool" .* maxThreads="[0-9]+"'],
  'study-a-pool': ['^512 +queue-first .* overloaded', '^Does a long queue stop'],
  'use-the-library': ['^500500$'],
}
  test('manual-' + page, find_program('walk-through.sh'),
    args: [poolbench, 'docs' / page + '.md', expected],
    suite: 'manual',
    timeout: 300,
  )
endforeach
