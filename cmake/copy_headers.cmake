# cmake -DSOURCE=DIR -DDESTINATION=DIR -P copy_headers.cmake
#
# Copies the headers of package_headers.txt to their released paths, and spells their includes
# likewise. So the package keeps its paths however the tree is arranged.
cmake_minimum_required(VERSION 3.25)

file(STRINGS ${SOURCE}/cmake/package_headers.txt lines REGEX "^[^#]")
foreach(line IN LISTS lines)
  string(REGEX MATCH "^[^ ]+" released ${line})
  string(REGEX MATCH "[^ ]+$" source ${line})
  list(APPEND sources ${source})
  set(released_${source} ${released})
endforeach()

# Programs may rely on what a released header included, even if it no longer needs to.
set(also_estimator/scan.h estimator/estimator.h)
set(also_estimator/join_advice.h estimator/sampled/join_tree.h)

file(GLOB_RECURSE stale RELATIVE ${DESTINATION} ${DESTINATION}/*.h)
foreach(source IN LISTS sources)
  set(released ${released_${source}})
  list(REMOVE_ITEM stale ${released})
  file(READ ${SOURCE}/${source} text)
  string(REGEX MATCHALL "#include \"[^\"]+/[^\"]+\"" includes "${text}")
  list(TRANSFORM includes REPLACE ".*\"(.+)\"" "\\1")
  foreach(included IN LISTS includes)
    if(NOT DEFINED released_${included})
      message(FATAL_ERROR "${source} is in the package, so it cannot include ${included}")
    endif()
    string(REPLACE "\"${included}\"" "\"${released_${included}}\"" text "${text}")
  endforeach()
  foreach(included IN LISTS also_${released})
    string(APPEND text "\n#include \"${included}\"\n")
  endforeach()
  file(CONFIGURE OUTPUT ${DESTINATION}/${released} CONTENT "@text@" @ONLY)
endforeach()

foreach(header IN LISTS stale)
  file(REMOVE ${DESTINATION}/${header})
endforeach()
