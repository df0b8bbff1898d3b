cmake_minimum_required(VERSION 3.13)
project(consumer C)

find_package(PkgConfig REQUIRED)
pkg_check_modules(TPE REQUIRED IMPORTED_TARGET tpe)

add_executable(consumer main.c)
target_link_libraries(consumer PkgConfig::TPE)
