subdir('log')
subdir('machine')
subdir('model')
subdir('driver')
