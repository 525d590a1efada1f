cmake_minimum_required(VERSION 3.13)
project(compare CXX)

find_package(PkgConfig REQUIRED)
pkg_check_modules(PERFANALYSIS REQUIRED IMPORTED_TARGET libperfanalysis>=1.0)

add_executable(compare ../compare.cpp)
target_compile_features(compare PRIVATE cxx_std_11)
target_link_libraries(compare PRIVATE PkgConfig::PERFANALYSIS)
