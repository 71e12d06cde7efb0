cmake_minimum_required(VERSION 3.24)
project(my_scenario LANGUAGES CXX)

find_package(netduel REQUIRED)

# netduel builds and runs the target that is named `scenario`.
add_executable(scenario main.cc)
target_link_libraries(scenario PRIVATE netduel::models)
target_compile_options(scenario PRIVATE -Wall -Wextra)
