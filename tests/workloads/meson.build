subdir('log')
subdir('machine')
