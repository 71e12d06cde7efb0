# netduel adds this to a scenario's project when it builds one. The compiler then lists only the
# project's own files as dependencies, and those are what a run records and a campaign keeps.
foreach(language C CXX)
  set(CMAKE_DEPFILE_FLAGS_${language} "-MMD -MT <DEP_TARGET> -MF <DEP_FILE>")
endforeach()
