bench_sources += files(
  'config.c',
  'documents.c',
  'number.c',
  'properties.c',
  'server_xml.c',
  'spring.c',
  'spring_yaml.c',
)
