# find_package(netduel) gives two targets:
#   netduel::bridge  the bridge's headers alone, for a program on any ns-3
#   netduel::models  those, netduel's models and the ns-3 that came with netduel

if(TARGET netduel::bridge)
  return()
endif()

cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH _netduel)
cmake_path(REPLACE_FILENAME _netduel ns3 OUTPUT_VARIABLE _netduel_ns3)

add_library(netduel::bridge INTERFACE IMPORTED)
target_include_directories(netduel::bridge INTERFACE "${_netduel}/include")
target_compile_features(netduel::bridge INTERFACE cxx_std_20)

# ns-3's own CMake files hold the paths of the machine that built it.
file(GLOB _netduel_libraries "${_netduel_ns3}/lib64/libns3.44-*.so")
add_library(netduel::models INTERFACE IMPORTED)
target_include_directories(netduel::models INTERFACE "${_netduel_ns3}/include")
target_compile_definitions(netduel::models INTERFACE NS3_ASSERT_ENABLE NS3_LOG_ENABLE)
# g++ cannot follow the reference counts in ns-3's own Ptr.
target_compile_options(netduel::models INTERFACE $<$<CXX_COMPILER_ID:GNU>:-Wno-use-after-free>)
# The LTE module needs config-store, whose window for attributes calls a GTK that the wheel lacks.
target_link_options(netduel::models INTERFACE LINKER:--as-needed,--allow-shlib-undefined)
target_link_libraries(netduel::models INTERFACE
  netduel::bridge "${_netduel}/lib/libnetduel-models.so" ${_netduel_libraries})
