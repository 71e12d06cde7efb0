cmake_minimum_required(VERSION 3.24)
project(netduel LANGUAGES CXX)

option(NETDUEL_DEVELOP "Build the programs that tests and benchmarks use" OFF)
option(NETDUEL_WERROR "Treat compiler warnings as errors" OFF)
option(NETDUEL_SANITIZE "Build the models and programs with AddressSanitizer and UBSan" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)
nanobind_add_module(_bridge NOMINSIZE bridge/extension.cc)
target_include_directories(_bridge PRIVATE ${PROJECT_SOURCE_DIR})
install(TARGETS _bridge DESTINATION netduel)

add_compile_options(-Wall -Wextra $<$<BOOL:${NETDUEL_WERROR}>:-Werror>)
# g++ cannot follow the reference counts in ns-3's own Ptr.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-use-after-free>)
include_directories(${PROJECT_SOURCE_DIR})
if(NETDUEL_SANITIZE)
  add_compile_options(-O1 -g1 -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

# The wheel's own CMake files hold the paths of the machine that built it.
execute_process(
  COMMAND ${Python_EXECUTABLE} -c
          "import importlib.util as u; print(u.find_spec('ns3').submodule_search_locations[0])"
  OUTPUT_VARIABLE NS3_DIR OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
add_library(ns3 INTERFACE)
target_include_directories(ns3 SYSTEM INTERFACE ${NS3_DIR}/include)
target_compile_definitions(ns3 INTERFACE NS3_ASSERT_ENABLE NS3_LOG_ENABLE)
target_link_options(ns3 INTERFACE LINKER:--as-needed)
foreach(module core network mobility propagation antenna spectrum lr-wpan energy stats internet
               traffic-control point-to-point csma applications wifi aodv olsr dsdv dsr flow-monitor
               internet-apps sixlowpan)
  target_link_libraries(ns3 INTERFACE ${NS3_DIR}/lib64/libns3.44-${module}.so)
endforeach()
set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib;$ORIGIN/../../ns3/lib64")

# One translation unit per folder: parsing ns-3's headers is most of the build time.
function(compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(source ${ARGN})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME folder)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
  endforeach()
endfunction()

file(GLOB model_sources CONFIGURE_DEPENDS ns3_scenarios/models/*/*.cc)
add_library(netduel-models SHARED ${model_sources})
compile_by_folder(netduel-models ${model_sources})
# ns-3 calls every file's log component g_log, so the files of one unit each get a suffix.
set_target_properties(netduel-models PROPERTIES UNITY_BUILD_UNIQUE_ID FILE_ID
  UNITY_BUILD_CODE_BEFORE_INCLUDE
  "#define JOIN_NOW(a, b) a##b\n#define JOIN(a, b) JOIN_NOW(a, b)\n#define g_log JOIN(g_log_, FILE_ID)")
target_link_libraries(netduel-models PUBLIC ns3)
install(TARGETS netduel-models DESTINATION netduel/lib)

# What users' own scenarios build against.
file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     bridge/*.h ns3_scenarios/*.h ns3_scenarios/models/*/*.h)
foreach(header ${headers})
  cmake_path(GET header PARENT_PATH folder)
  install(FILES ${header} DESTINATION netduel/include/${folder})
endforeach()
install(DIRECTORY cmake DESTINATION netduel)

function(add_program name)
  add_executable(${name} ${ARGN})
  compile_by_folder(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE netduel-models)
  install(TARGETS ${name} DESTINATION netduel/bin)
endfunction()

file(GLOB mains CONFIGURE_DEPENDS ns3_scenarios/*/main.cc)
foreach(main ${mains})
  cmake_path(GET main PARENT_PATH folder)
  cmake_path(GET folder FILENAME name)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cc)
  add_program(${name} ${sources})
endforeach()

# Runs record the sources that their program was built from, which may not be those on disk.
file(GLOB_RECURSE all_sources CONFIGURE_DEPENDS bridge/*.h ns3_scenarios/*.h ns3_scenarios/*.cc)
add_custom_command(
  OUTPUT sources.json
  COMMAND ${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR}/scripts/list_sources.py sources.json
  DEPENDS scripts/list_sources.py ${all_sources})
add_custom_target(source-list ALL DEPENDS sources.json)
install(FILES ${PROJECT_BINARY_DIR}/sources.json DESTINATION netduel/bin)

if(NETDUEL_DEVELOP)
  file(GLOB_RECURSE helpers CONFIGURE_DEPENDS tests/*.cc benchmarks/*.cc)
  foreach(source ${helpers})
    cmake_path(GET source STEM name)
    add_program(${name} ${source})
  endforeach()
  foreach(module dsdv dsr lte mesh)
    target_link_libraries(trace_writer PRIVATE ${NS3_DIR}/lib64/libns3.44-${module}.so)
  endforeach()
  target_link_options(trace_writer PRIVATE LINKER:--allow-shlib-undefined)
endif()
