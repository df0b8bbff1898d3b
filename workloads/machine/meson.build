machine_dep = declare_dependency(dependencies: [glib_dep])
